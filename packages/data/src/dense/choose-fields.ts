import { InputError } from '#api';
import { isNumber, isWord, list, momentOf, nameKey, quote } from '#cells';
import type { TableSchema } from '#cells';
import { columnFinder, describe, isNumeric, isPosition, namedColumns } from '../columns.js';
import type { Column } from '../columns.js';
import type { Notices, TableOptions } from '../table.js';
import { isCode, isIdName, isIndexName } from './column-type.js';
import { fieldsOf, labelKind } from './fields.js';
import type { Field } from './fields.js';

const ROW_WEIGHT = /^((sample|sampling|survey|row|case|instance) ?)?weights?$/;

export type ColumnOptions = Omit<TableOptions, 'files'>;

/** Which columns to read, and as what. `path` is where `given` comes from. A part of a table may have no feature. */
export function chooseFields(
  path: string,
  given: readonly Column[],
  options: ColumnOptions,
  logger: Notices,
  isPart = false,
): Field[] {
  const { schema, naValues = [], infer } = options;
  if (schema) return knownFields(path, given, schema, options);
  const kind = labelKind(options);
  if (kind && options.label === undefined) {
    throw new InputError(`name the column to predict with --label; ${path} has ${list(given.map((c) => c.name))}`);
  }
  if (options.columns?.length === 0) throw new InputError('--columns is empty; name a column, or leave the option out');

  // A word that was declared missing has no say in a column's type.
  const blanked = (cells: Column['cells']) => cells.map((cell) => (naValues.includes(cell.trim()) ? '' : cell));
  const columns = naValues.length > 0 ? given.map((column) => ({ ...column, cells: blanked(column.cells) })) : given;
  const named = (flag: string, names: string | readonly string[] = []) => {
    const found = new Set<Column>();
    for (const column of namedColumns(path, columns, [names].flat())) {
      if (found.has(column)) throw new InputError(`${flag} names ${quote(column.name)} twice`);
      found.add(column);
    }
    return found;
  };
  const [label] = named('--label', options.label);
  const [weight] = named('--weight', options.weight);
  const [listed, oneHot, dates] = [
    named('--columns', options.columns),
    named('--one-hot', options.oneHot),
    named('--dates', options.dates),
  ];
  const [excluded, text, kept] = [
    named('--exclude', options.exclude),
    named('--text', options.text),
    named('--keep', options.keep),
  ];
  const apart = (
    these: Iterable<Column | undefined>,
    what: string,
    others: Record<string, Set<Column | undefined>>,
  ) => {
    for (const [flag, those] of Object.entries(others)) {
      const both = [...these].find((column) => column && those.has(column));
      if (both) throw new InputError(`${quote(both.name)} is ${what}; take it out of ${flag}`);
    }
  };
  const typing = { '--one-hot': oneHot, '--dates': dates };
  apart([label], 'the label', { ...typing, '--columns': listed, '--exclude': excluded, '--weight': new Set([weight]) });
  apart(
    [label].filter(() => kind === 'numbers'),
    'a label of numbers',
    { '--text': text },
  );
  apart(excluded, 'in --exclude', typing);
  apart(dates, 'in --dates', { '--one-hot': oneHot, '--text': text });

  const asked = new Set([...oneHot, ...dates]);
  const isUsable = (column: Column) =>
    asked.has(column) || (infer ? isInferable(column) : isNumeric(column) && !text.has(column));
  const rest = columns.filter(
    (column) => asked.has(column) || !(column === label || column === weight || kept.has(column)),
  );
  const offered = (options.columns ? [...new Set([...listed, ...asked])] : rest).filter(
    (column) => !excluded.has(column),
  );
  const used = options.columns ? offered : offered.filter(isUsable);
  const others = offered.filter((column) => !used.includes(column));
  if (!isPart)
    tellOfOthers(
      path,
      used.length,
      others.map((column) => (text.has(column) ? { ...column, type: 'text' } : column)),
      options,
      logger,
    );

  const fieldOf = (column: Column, role: Field['role'], learn: Field['learn']): Field => ({
    name: column.name,
    role,
    ...(learn && { learn, likelyNumbers: learn === 'type' && !column.type && isNumeric(column) }),
    ...(text.has(column) && { text: true }),
    ...(column.type === 'times' && !text.has(column) && { seconds: true }),
  });
  const fields = used.map((column): Field => {
    if (dates.has(column) && column.type === 'numbers') {
      throw new InputError(
        `${path}: the column ${quote(column.name)} holds numbers, not dates; take it out of --dates`,
      );
    }
    if (oneHot.has(column) || (text.has(column) && listed.has(column))) return fieldOf(column, 'feature', 'categories');
    if (dates.has(column) || (infer && column.type === 'times'))
      return { name: column.name, role: 'feature', date: true };
    if (!infer && !listed.has(column)) warnOfCodes(path, column, logger);
    if (!listed.has(column)) warnOfName(path, column, options, logger);
    if (!infer) warnOfWords(path, column, 'encode it with --one-hot', options, logger);
    const isPlain = column.type === 'numbers' && !text.has(column) && !isIdName(column.name) && !codeIn(column);
    return fieldOf(column, 'feature', infer && !isPlain ? 'type' : undefined);
  });
  if (label) {
    if (kind === 'numbers') warnOfWords(path, label, 'to predict classes, train logistic', {}, logger);
    const isTime = kind === 'auto' && label.type === 'times';
    fields.push(
      fieldOf(label, 'label', kind === 'numbers' || isTime ? undefined : kind === 'auto' ? 'type' : 'categories'),
    );
  }
  if (weight) fields.push({ name: weight.name, role: 'weight' });
  return [...fields, ...[...kept].map(({ name }): Field => ({ name, role: 'kept' }))];
}

function knownFields(path: string, columns: readonly Column[], schema: TableSchema, options: ColumnOptions): Field[] {
  const find = columnFinder(columns, path);
  // Held-out files get the options of the training files, in which a position may have meant another column.
  const nameOf = (given: string | undefined, stored: string | undefined) => {
    const present = stored !== undefined && find(stored) ? stored : undefined;
    if (given === undefined) return present;
    return (
      (isPosition(given) && !find(given) ? present : undefined) ??
      (find(given) ? given : namedColumns(path, columns, [given])[0]!.name)
    );
  };
  const labelled = labelKind(options) !== undefined;
  const label = labelled
    ? { ...schema.label, name: nameOf(options.label, schema.label!.name) ?? schema.label!.name }
    : undefined;
  const weighted = labelled || options.weighted || options.weight !== undefined;
  const weight = weighted ? nameOf(options.weight, schema.weight) : undefined;
  const keep = namedColumns(path, columns, options.keep ?? []).map(({ name }) => name);
  return fieldsOf({ schema: { ...schema, label }, labelled, weight, keep });
}

/** Any other declared type is that of a nested column, an index or a folder's name. */
function isInferable({ type, cells }: Column): boolean {
  return type === undefined
    ? !cells.some((cell) => cell === '[…]' || cell === '{…}')
    : ['numbers', 'text', 'times'].includes(type);
}

function tellOfOthers(
  path: string,
  used: number,
  columns: readonly Column[],
  { infer }: ColumnOptions,
  logger: Notices,
): void {
  const others = list(columns.map(describe));
  if (used === 0) {
    throw new InputError(
      `${path} has no column ${infer ? 'to use' : 'of numbers'}${others ? `, only ${others}` : ' beside the label'}; ` +
        'encode text with --one-hot, or set --separator if the cells are split wrongly',
    );
  }
  if (!others) return;
  const hasDates = columns.some(({ type, cells }) => type === 'times' || cells.slice(0, 10).some(momentOf));
  const isAside = columns.some(({ type }) => /index|folder/.test(type ?? ''));
  const fix = `${isAside ? '--columns takes any by name, ' : ''}--one-hot encodes categories${hasDates ? ', and --dates dates' : ''}`;
  logger.warn(
    `left out the columns ${infer ? 'that hold no plain values' : isAside ? 'that are no features by default' : 'that are not numbers'}: ${others}; ${fix}`,
  );
}

function codeIn({ cells, extremes }: Column): string | undefined {
  return (extremes ?? cells).find(isCode);
}

function warnOfName(path: string, { name }: Column, { infer, weight }: ColumnOptions, logger: Notices): void {
  const warn = (fix: string) => logger.warn(`${path}: the column ${quote(name)} is used as a feature; ${fix}`);
  // Inference leaves out an index by itself.
  if (!infer && isIndexName(name)) warn("if it is a data frame's index, name it in --exclude");
  if (weight === undefined && ROW_WEIGHT.test(nameKey(name))) warn('if it weighs the rows, name it in --weight');
}

function warnOfCodes(path: string, column: Column, logger: Notices): void {
  const [{ name, cells }, code] = [column, codeIn(column)];
  if (code === undefined || cells.some((cell) => /[.,]/.test(cell))) return;
  logger.warn(
    `${path}: the column ${quote(name)} is read as numbers, though ${quote(code)} looks like a code; if it is, name the column in --one-hot or --exclude`,
  );
}

/** Otherwise the user would hear of one cell, or with --drop-missing lose rows to a column that is not of numbers. */
function warnOfWords(path: string, column: Column, fix: string, { dropMissing }: ColumnOptions, logger: Notices): void {
  const { name, type, cells } = column;
  const mostlyNumbers = isNumeric(column);
  if (type === 'times' || (mostlyNumbers && (!dropMissing || type))) return;
  const words = cells.filter(isWord);
  if (words.length > 0 && !cells.some(isNumber)) {
    logger.warn(
      `${path}: the column ${describe(column)} holds text, not numbers; ${momentOf(words[0]) ? 'name it in --dates' : fix}`,
    );
  } else if (dropMissing && new Set(words).size > 1) {
    logger.warn(
      `${path}: the column ${quote(name)} has text such as ${quote(words[0]!)} in ${words.length} of the first ` +
        `${cells.length} rows, which --drop-missing leaves out; to keep them, --exclude the column or ${fix}`,
    );
  }
}
