import type { DenseTable, Table } from '#data';
import { allocate } from '../arena.js';

const filled = new WeakMap<Table, DenseTable>();

/** For algorithms that have no sparse form. A sparse table is filled with its zeros, once. */
export function denseOf(table: Table, scratchBytes: number): DenseTable {
  if (table.kind === 'dense') return table;
  if (!filled.has(table)) {
    const dims = table.schema.featureCount;
    const values = allocate(table.rows * dims, scratchBytes);
    for (let i = 0; i < table.rows; i++) copyRow(table, i, values.subarray(i * dims, (i + 1) * dims));
    filled.set(table, { ...table, kind: 'dense', values });
  }
  return filled.get(table)!;
}

/** Writes a row's features to the start of `target`. */
export function copyRow(table: Table, row: number, target: Float64Array): void {
  const { values } = table;
  const dims = table.schema.featureCount;
  if (table.kind === 'dense') {
    for (let j = 0; j < dims; j++) target[j] = values[row * dims + j]!;
    return;
  }
  target.fill(0, 0, dims);
  for (let e = table.offsets[row]!; e < table.offsets[row + 1]!; e++) target[table.indices[e]!] = values[e]!;
}
