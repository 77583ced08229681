import { InputError } from '#api';
import { encodeRows, readTable } from '#data';
import type { Table, TableOptions, TableSchema } from '#data';
import type { Lines, ModelKind, Stored } from '../model/kind.js';
import { namesOf, schemaFromNames } from './features.js';

/** Values by column name, or in the order of the columns. For a sparse model, values by the file's index. */
export type TableRow = Readonly<Record<string, unknown>> | ArrayLike<unknown>;

type Named = { features: readonly string[] };

interface TableModel<Result, Prediction> {
  readonly fields: ModelKind<Result, TableRow, Prediction>['fields'];
  conflict(result: Result): string | undefined;
  /** The header of `imru predict`'s output. */
  columns(result: Result): string[];
  /** Gives one line of that output. It starts with the prediction. */
  apply(result: Result): (table: Table, row: number) => [Prediction, ...number[]];
}

const BATCH_ROWS = 4096;

export function defineTableModel<Result extends Named, Prediction extends string | number>(
  model: TableModel<Result, Prediction>,
): ModelKind<Result, TableRow, Prediction> {
  return {
    fields: model.fields,
    conflict: (result, schema) => model.conflict(result) ?? schemaConflict(result, schema),

    predictor(stored) {
      const [schema, lineOf] = [schemaOf(stored), model.apply(stored.result)];
      return (rows) => {
        const table = encodeRows(schema, rows as Parameters<typeof encodeRows>[1]);
        return Array.from({ length: table.rows }, (_, row) => lineOf(table, row)[0]);
      };
    },

    predictFiles(stored, { file, ...flags }, { logger }) {
      if (flags.columns) throw new InputError('this model finds its columns by name; leave --columns out');
      const columns = model.columns(stored.result);
      const tables = readTable({ ...(flags as Partial<TableOptions>), files: file, schema: schemaOf(stored) }, logger);
      const onEnd = (dropped: number) =>
        dropped > 0 && logger.warn(`rows that lack a value in a used column have an empty prediction: ${dropped}`);
      return Promise.resolve({ columns, batches: linesOf(tables, model.apply(stored.result), columns.length, onEnd) });
    },
  };
}

function schemaOf({ result, schema }: Stored<Named>): TableSchema {
  return (schema as TableSchema | undefined) ?? schemaFromNames(result.features);
}

function schemaConflict({ features }: Named, given: unknown): string | undefined {
  if (given === undefined) return undefined;
  const schema = Object(given) as TableSchema;
  const isColumn = (column: TableSchema['columns'][number] | null) => column && Array.isArray(column.categories ?? []);
  const sound =
    Array.isArray(schema.columns) && schema.columns.every(isColumn) && schema.featureCount === features.length;
  const names = sound ? namesOf(schema) : [];
  const agree = names.length === features.length && names.every((name, j) => name === features[j]);
  return agree ? undefined : '"schema" and "features" must name the same features';
}

/** A row that was dropped keeps its place, as an empty line. */
async function* linesOf(
  tables: AsyncIterable<Table>,
  lineOf: (table: Table, row: number) => Lines[number],
  width: number,
  onEnd: (dropped: number) => unknown,
): AsyncGenerator<Lines> {
  let total = 0;
  for await (const table of tables) {
    let lines: Lines = [];
    for (let at = 0, dropped = 0; at < table.rows + table.dropped; at++) {
      const isDropped = table.droppedAt[dropped] === at;
      lines.push(isDropped ? Array.from({ length: width }) : lineOf(table, at - dropped));
      if (isDropped) dropped++;
      if (lines.length < BATCH_ROWS) continue;
      yield lines;
      lines = [];
    }
    yield lines;
    total += table.dropped;
  }
  onEnd(total);
}

export function scoreOf(table: Table, row: number, coefficients: readonly number[], intercept: number): number {
  const { values } = table;
  const dims = coefficients.length;
  let score = 0;
  if (table.kind === 'dense') for (let j = 0; j < dims; j++) score += coefficients[j]! * values[row * dims + j]!;
  else {
    for (let e = table.offsets[row]!; e < table.offsets[row + 1]!; e++)
      score += coefficients[table.indices[e]!]! * values[e]!;
  }
  return score + intercept;
}
