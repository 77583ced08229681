import { InputError } from '#api';
import { numberOf } from '../cell.js';
import type { Categories } from '../categories.js';
import { describe, isNumeric, namedColumns } from '../columns.js';
import type { Column } from '../columns.js';
import { labelKind } from '../labels.js';
import { list, quote } from '../messages.js';
import { isNumber, isWord, truthOf } from '../numbers.js';
import type { NumberFormat } from '../numbers.js';
import type { Notices, TableOptions, TableSchema } from '../table.js';

/** A column that is read. The label, if any, is the last. */
export interface Field {
  readonly name: string;
  readonly isLabel: boolean;
  readonly categorical: boolean;
  /** Absent until the files have been scanned. */
  readonly categories?: Categories;
}

/** Where one file keeps each field, and how it writes numbers. */
export interface Binding {
  readonly indexes: readonly number[];
  readonly format: NumberFormat;
  /** The fields whose text is true or false. In any other, those are words. */
  readonly truths?: readonly number[] | undefined;
}

/** The number that a row has for a field, or NaN. */
export function numberAt(cells: readonly unknown[], { indexes, format, truths }: Binding, field: number): number {
  const cell = cells[indexes[field]!];
  return (truths?.includes(field) ? truthOf(String(cell)) : undefined) ?? numberOf(cell, format);
}

/** `where` names the row, for a message. */
export type TakeRow = (cells: readonly unknown[], binding: Binding, where: () => string) => void;

export function fieldsOf({ columns, label }: TableSchema, labelled: boolean, labelName = label?.name): Field[] {
  const field = (name: string, isLabel: boolean, categories?: Categories) => ({
    name,
    isLabel,
    categorical: categories !== undefined,
    categories,
  });
  const features = columns.map(({ name, categories }) => field(name, false, categories));
  return labelled ? [...features, field(labelName!, true, label!.classes)] : features;
}

export function chooseFields(
  path: string,
  columns: readonly Column[],
  options: TableOptions,
  logger: Notices,
): Field[] {
  const kind = labelKind(options);
  if (options.schema) return fieldsOf(options.schema, kind !== undefined, options.label);
  if (kind && options.label === undefined) {
    throw new InputError(`name the column to predict with --label; ${path} has ${list(columns.map((c) => c.name))}`);
  }
  if (options.columns?.length === 0) throw new InputError('--columns is empty; name a column, or leave the option out');

  const [label] = namedColumns(path, columns, options.label === undefined ? [] : [options.label]);
  const named = (flag: string, names: readonly string[] = []) => {
    const found = new Set<Column>();
    for (const column of namedColumns(path, columns, names)) {
      if (found.has(column)) throw new InputError(`${flag} names ${quote(column.name)} twice`);
      if (column === label) throw new InputError(`${quote(column.name)} is the label; take it out of ${flag}`);
      found.add(column);
    }
    return found;
  };
  const oneHot = named('--one-hot', options.oneHot);
  const rest = columns.filter((column) => column !== label);
  const used = options.columns
    ? [...new Set([...named('--columns', options.columns), ...oneHot])]
    : usableColumns(path, rest, oneHot, logger);
  for (const column of used) if (!oneHot.has(column)) warnOfText(path, column, 'encode it with --one-hot', logger);
  if (label && kind === 'numbers') warnOfText(path, label, 'to predict classes, train logistic', logger);
  const features = used.map((column) => ({ name: column.name, isLabel: false, categorical: oneHot.has(column) }));
  return label ? [...features, { name: label.name, isLabel: true, categorical: kind === 'classes' }] : features;
}

/** The error that follows is about one cell, or with --drop-missing about no column at all. */
function warnOfText(path: string, column: Column, fix: string, logger: Notices): void {
  if (isNumeric(column) || column.cells.some(isNumber) || !column.cells.some(isWord)) return;
  logger.warn(`${path}: the column ${describe(column)} holds text, not numbers; ${fix}`);
}

function usableColumns(path: string, columns: readonly Column[], oneHot: Set<Column>, logger: Notices): Column[] {
  const usable = new Set(columns.filter((column) => oneHot.has(column) || isNumeric(column)));
  const others = list(columns.filter((column) => !usable.has(column)).map(describe));
  if (usable.size === 0) {
    throw new InputError(
      `${path} has no column of numbers${others ? `, only ${others}` : ' beside the label'}; ` +
        'encode text with --one-hot, or set --separator if the cells are split wrongly',
    );
  }
  if (others) logger.warn(`left out the columns that are not numbers: ${others}; --one-hot encodes categories`);
  return [...usable];
}
