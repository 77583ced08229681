import { InputError } from '#api';
import { OBJECTS, cellsOf, checkRow, isList, nameKey, quote, readSparseRow } from '#cells';
import type { TableSchema } from '#cells';
import { textOf } from './cell.js';
import { isPosition } from './columns.js';
import type { Column } from './columns.js';
import { TableBuilder } from './dense/builder.js';
import { chooseFields } from './dense/choose-fields.js';
import { SAMPLE_ROWS } from './dense/column-type.js';
import { amended, concludeSurvey, rulesOf } from './dense/schema.js';
import { Survey } from './dense/survey.js';
import { fieldsOf } from './dense/fields.js';
import type { Field } from './dense/fields.js';
import { TableWriter } from './table-writer.js';
import type { Allocate, Notices, Table, TableOptions } from './table.js';

type FileOption = 'files' | 'format' | 'separator' | 'decimal' | 'headerLine' | 'indexBase';

/** How to read rows in memory. For rows that are arrays, `columns` names their values. */
export interface RowOptions extends Omit<TableOptions, FileOption> {
  /** What messages call the rows. */
  name?: string;
}

/** As much of some rows as decides their schema. It can be sent, and merged with that of other rows. */
export interface RowSurvey {
  readonly count: number;
  readonly first: readonly object[];
  /** Each row that had a category, a class or a type that no earlier one had. */
  readonly telling: readonly object[];
  /** The columns of so many different numbers or dates that `telling` lacks some. */
  readonly settled: readonly string[];
}

const SILENT: Notices = { warn() {} };
const NAMING = ['columns', 'exclude', 'oneHot', 'text', 'dates', 'keep'] as const;
const FLAGS = /(?:pass )?--(columns|label|exclude|weight|text|dates|keep|one-hot|na-values|drop-missing)\b/g;

/** Rows in memory as a table, by `options.schema` or else by a schema that they decide. */
export function tableOfRows(
  rows: readonly object[],
  options: RowOptions = {},
  logger = SILENT,
  allocate?: Allocate,
): Table {
  if (!Array.isArray(rows)) throw new InputError('the rows must be an array of objects or of arrays');
  if (options.schema?.indexBase !== undefined) return numberedTable(rows, amended(options.schema, options));
  return inOptionWords(logger, (notices) => {
    const source = new RowSource(rows, options);
    // With no one to tell of unseen categories, a given schema leaves nothing to learn.
    const survey = source.survey(notices, options.schema && logger === SILENT ? [] : rows);
    const reading = concludeSurvey(survey, rows.length, source.options, notices);
    const builder = new TableBuilder({ ...reading, firstRow: 0, rows: rows.length }, { allocate });
    source.each(rows, survey.fields, builder.add.bind(builder));
    return builder.writer.table();
  });
}

/**
 * Rows in memory as a table with no labels. A row is an object by column name, or an array in the order of
 * `schema.columns`. For LIBSVM it is `{ index: value }` with the indices of the file, or an array of every feature.
 */
export function encodeRows(schema: TableSchema, rows: readonly object[]): Table {
  return tableOfRows(rows, { schema });
}

/** What one partition's rows in memory contribute to the schema. */
export function surveyRows(rows: readonly object[], options: RowOptions): RowSurvey {
  const telling: object[] = [];
  const survey = () => new RowSource(rows, options, undefined, true).survey(SILENT, rows, (row) => telling.push(row));
  const settled = rows.length > 0 ? inOptionWords(SILENT, survey).settled : [];
  return { count: rows.length, first: rows.slice(0, SAMPLE_ROWS), telling, settled };
}

/** The reducer of the partitions' surveys. */
export function mergeSurveys(left: RowSurvey, right: RowSurvey): RowSurvey {
  const first = [...left.first, ...right.first].slice(0, SAMPLE_ROWS);
  const [telling, settled] = [left.telling.concat(right.telling), [...new Set([...left.settled, ...right.settled])]];
  return { count: left.count + right.count, first, telling, settled };
}

/** The schema that the merged survey of all rows decides. */
export function schemaOfSurvey(
  { count, first, telling, settled }: RowSurvey,
  options: RowOptions,
  logger = SILENT,
): TableSchema {
  return inOptionWords(logger, (notices) => {
    const source = new RowSource(first, options, () => options.name ?? 'the rows');
    const { schema } = concludeSurvey(source.survey(notices, telling), count, source.options, notices);
    const worded = [
      ...schema.columns.filter(({ categories }) => categories),
      ...(schema.label?.classes ? [schema.label] : []),
    ];
    const mixed = worded.find(({ name }) => settled.includes(name));
    if (!mixed) return schema;
    throw new InputError(
      `column ${quote(mixed.name)} holds numbers or dates in one partition and text in another; ` +
        'name it in --one-hot if they are categories, or its words in --na-values',
    );
  });
}

/** Rows in memory, in the place of a file. */
class RowSource {
  readonly options: RowOptions;
  /** The names of an array's values. */
  private readonly listed: readonly string[];
  private readonly columns: readonly Column[];

  constructor(
    rows: readonly object[],
    given: RowOptions,
    private readonly where = (row: number) => (given.name ? `${given.name}, row ${row}` : `row ${row}`),
    /** Other partitions may have columns that these rows lack, or have only late. */
    private readonly isPart = false,
  ) {
    const { schema, label, labels, weight, keep } = given;
    if (rows.length === 0 && !schema) throw new InputError(`${given.name ?? 'the data'} has no rows`);
    const first = rows.slice(0, SAMPLE_ROWS);
    first.forEach((row, i) => checkRow(row, () => where(i)));
    const width = isList(first[0]) ? first[0].length : 0;
    const stored =
      schema && fieldsOf({ schema, labelled: !!schema.label && (label ?? labels) !== undefined, keep: [] });
    this.listed =
      given.columns ?? stored?.map(({ name }) => name) ?? Array.from({ length: width }, (_, j) => `column${j + 1}`);
    this.options = width > 0 ? { ...given, columns: undefined } : given;

    const keys = new Set(first.flatMap((row) => (isList(row) ? this.listed : Object.keys(row))));
    if (rows.length === 0) for (const name of [label, weight, ...(keep ?? [])]) if (name) keys.add(name);
    if (isPart && width === 0 && isLenient(given)) {
      for (const row of rows) for (const key in row) keys.add(key);
      const present = new Set([...keys].map(nameKey));
      for (const name of NAMING.flatMap((option) => given[option] ?? []))
        if (!present.has(nameKey(name)) && !isPosition(name)) keys.add(name);
    }
    const names = [...keys];
    const sample = schema ? [] : first.map(this.cellsBy(names, true));
    this.columns = names.map((name, index) => {
      const cells = sample.map((row) => row[index]);
      return {
        index,
        name,
        cells: cells.map(textOf),
        ...(cells.some((cell) => cell instanceof Date) && { type: 'times' }),
      };
    });
  }

  survey(logger: Notices, rows: readonly object[], onTelling?: (row: object) => void): Survey {
    const { options } = this;
    const fields = chooseFields(options.name ?? 'the data', this.columns, options, logger, this.isPart);
    const survey = new Survey(fields, rulesOf('jsonl', options), options);
    if (survey.watched.length > 0) {
      this.each(rows, fields, (cells, binding, where, row) => survey.see(cells, binding, where) && onTelling?.(row));
    }
    return survey;
  }

  each(
    rows: readonly object[],
    fields: readonly Field[],
    take: (...row: [...Parameters<Survey['see']>, object]) => unknown,
  ): void {
    const names = fields.map(({ name }) => name);
    const cellsIn = this.cellsBy(names, isLenient(this.options));
    for (let i = 0; i < rows.length; i++) take(cellsIn(rows[i]!, i), OBJECTS, () => this.where(i), rows[i]!);
  }

  private cellsBy(names: readonly string[], optional: boolean): (row: object, index: number) => readonly unknown[] {
    const positions = names.map((name) => this.listed.indexOf(name));
    return (row, index) => {
      const cells = cellsOf(row, isList(row) ? this.listed : names, optional, () => this.where(index));
      return isList(row) ? positions.map((position) => cells[position]) : cells;
    };
  }
}

/** Whether an object may lack a field. */
function isLenient(options: RowOptions): boolean {
  return options.dropMissing === true || rulesOf('jsonl', options).gaps === true;
}

function numberedTable(rows: readonly object[], schema: TableSchema): Table {
  const reading = {
    schema,
    firstRow: 0,
    rows: rows.length,
    labelled: false,
    dropMissing: false,
    sparse: true,
    keep: [],
  };
  const writer = new TableWriter(reading, {}, 1);
  for (const [i, row] of rows.entries()) {
    readSparseRow(schema, row, i, writer.put.bind(writer));
    writer.endRow(0);
  }
  return writer.table();
}

/** Rows in memory come from a program, which has options where a command has flags. */
function inOptionWords<Result>(logger: Notices, work: (notices: Notices) => Result): Result {
  const reword = (message: string) =>
    message
      .replace(', or --impute to keep them', '')
      .replace(', or set --separator if the cells are split wrongly', '')
      .replace(FLAGS, (whole, flag: string) => {
        const option = flag.replace(/-(.)/, (_, letter: string) => letter.toUpperCase());
        return `${whole.startsWith('pass') ? 'set ' : ''}\`${option}\``;
      });
  try {
    return work({ warn: (message: string) => logger.warn(reword(message)) });
  } catch (error) {
    throw error instanceof InputError ? new InputError(reword(error.message)) : error;
  }
}
