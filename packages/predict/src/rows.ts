import { readSparseRow, rowReader } from '#cells';
import type { TableSchema } from '#cells';

/**
 * Values by column name, or an array in the order of the columns. For a LIBSVM model, values by the file's index.
 * A `Record` would refuse rows whose type is an interface or a class.
 */
export type TableRow = object;

/** What scoring needs of a loaded table. Categories are codes, and `offsets` and `indices` come with LIBSVM alone. */
export interface Rows {
  readonly rows: number;
  readonly values: Float64Array;
  readonly offsets?: ArrayLike<number>;
  readonly indices?: ArrayLike<number>;
}

/** Prepares to turn a program's rows into what the readers make of files. */
export function rowEncoder(schema: TableSchema): (rows: readonly unknown[]) => Rows {
  const { featureCount } = schema;
  if (schema.indexBase !== undefined) return (rows) => encodeSparse(schema, rows);
  const read = rowReader(schema);
  return (rows) => {
    const values = new Float64Array(rows.length * featureCount);
    for (let i = 0; i < rows.length; i++) read(rows[i], i, values, i * featureCount);
    return { rows: rows.length, values };
  };
}

function encodeSparse(schema: TableSchema, rows: readonly unknown[]): Rows {
  const offsets = [0];
  const indices: number[] = [];
  const values: number[] = [];
  for (let i = 0; i < rows.length; i++) {
    readSparseRow(schema, rows[i], i, (feature, value) => {
      indices.push(feature);
      values.push(value);
    });
    offsets.push(values.length);
  }
  return { rows: rows.length, offsets, indices, values: Float64Array.from(values) };
}
