// One value of the run option `data`, as a table. Rows that are all numbers are taken as they are, and each partition has
// its own classes. With an option that types or chooses cells, all partitions are surveyed for one schema first.
import { InputError } from '#api';
import type { Logger } from '#api';
import { isList } from '#cells';
import { mergeSurveys, schemaOfSurvey, surveyRows, tableOfRows } from '#data';
import type { RowOptions, RowSurvey, Table, TableOptions, TableSchema } from '#data';
import { allocateForRun } from '../arena.js';
import { rowsOf } from '../matrix.js';
import { numbersTable } from './in-memory-numbers.js';
import { fieldsOf, readShape } from './in-memory-shapes.js';
import type { DesignParams } from './params.js';

/** A value, and what messages call it. */
export interface InMemory {
  readonly data: unknown;
  readonly path: string;
}

export interface ColumnSurvey {
  readonly survey: RowSurvey;
  readonly options: RowOptions;
}

type MemoryParams = DesignParams & Pick<TableOptions, 'infer'>;
type LabelKind = TableOptions['labels'];

const CELL_OPTIONS = ['oneHot', 'text', 'dates', 'exclude', 'weight', 'naValues'] as const;

/** Sparse rows have no cells: what they lack is 0. */
export function needsSurvey({ data, path }: InMemory, params: MemoryParams): boolean {
  const option = CELL_OPTIONS.find((name) => params[name] !== undefined);
  if (!fieldsOf(data).offsets) return Boolean(option || params.impute || params.infer);
  if (option) throw new InputError(`${path} holds sparse rows, which have no columns; leave \`${option}\` out`);
  return false;
}

/** The rows, with the fields `labels` and `weights` as further columns, and the options to read them by. */
function cellsOf(
  { data, path }: InMemory,
  params: MemoryParams,
  kind: LabelKind,
): { rows: object[]; options: RowOptions } {
  const refuse = (problem: string) => new InputError(`${path} ${problem}`);
  const fields = fieldsOf(data);
  const { label, oneHot, text, dates, exclude, weight, naValues, dropMissing, impute, infer } = params;
  const options: RowOptions = { name: path, label, oneHot, text, dates, exclude, weight, naValues, dropMissing, infer };
  Object.assign(options, { labels: kind ?? (label && 'classes'), gaps: impute, codes: true, columns: params.columns });
  let rows = fields.rows as object[];
  if (!Array.isArray(rows)) {
    const { features, values } = readShape(data, params, refuse);
    [rows, options.columns] = [rowsOf(values, features.length), features];
  }
  for (const [field, option] of [
    ['labels', 'label'],
    ['weights', 'weight'],
  ] as const) {
    const [cells, name, first] = [fields[field] as ArrayLike<unknown> | undefined, `(${field})`, rows[0]];
    if (cells === undefined || !first || (option === 'label' && !kind)) continue;
    if (cells?.length !== rows.length) throw refuse(`needs ${rows.length} ${field}, one for each row`);
    if (options[option] !== undefined)
      throw refuse(`has ${field}, and \`${option}\` names a column too; leave one out`);
    if (isList(first)) options.columns = [...(options.columns ?? Array.from(first, (_, j) => `column${j + 1}`)), name];
    rows = rows.map((row, i) => (isList(row) ? [...row, cells[i]] : { ...row, [name]: cells[i] }));
    options[option] = name;
  }
  return { rows, options };
}

export function surveyMemory(value: InMemory, params: MemoryParams, kind: LabelKind): ColumnSurvey {
  const { rows, options } = cellsOf(value, params, kind);
  return { survey: surveyRows(rows, options), options };
}

export function mergeColumnSurveys(left: ColumnSurvey, right: ColumnSurvey): ColumnSurvey {
  const differs = (option: 'label' | 'weight') => left.options[option] !== right.options[option];
  if (left.survey.count > 0 && right.survey.count > 0 && (differs('label') || differs('weight')))
    throw new InputError(`only some partitions have ${differs('label') ? 'labels' : 'weights'}; give them to all`);
  return { survey: mergeSurveys(left.survey, right.survey), options: (left.survey.count > 0 ? left : right).options };
}

export function agreeOnSchema({ survey, options }: ColumnSurvey, logger: Logger): TableSchema {
  return schemaOfSurvey(survey, { ...options, name: 'the data' }, logger);
}

/** How many rows it has. Those that a survey has yet to drop count too. */
export function countMemory(value: InMemory, params: MemoryParams, kind: LabelKind): number {
  return needsSurvey(value, params) ? cellsOf(value, params, kind).rows.length : fromMemory(value, params, kind).rows;
}

export function fromMemory(value: InMemory, params: MemoryParams, kind: LabelKind, schema?: TableSchema): Table {
  if (!schema) return numbersTable(value.data, value.path, params, kind);
  const { rows, options } = cellsOf(value, params, kind);
  const { name, label, labels, dropMissing } = options;
  const named =
    rows.length > 0 && isList(rows[0])
      ? { columns: options.columns ?? Array.from(rows[0], (_, j) => `column${j + 1}`) }
      : {};
  const reading = { name, label: label ?? schema.label?.name, labels, dropMissing, schema, weighted: true, ...named };
  return tableOfRows(rows, reading, undefined, allocateForRun);
}
