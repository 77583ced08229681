import { InputError } from '#api';
import { POINT, numberOf, textOf } from './cell.js';
import { namedColumns } from './columns.js';
import { DenseBuilder } from './dense/builder.js';
import { SparseBuilder } from './libsvm/builder.js';
import { list, quote } from './messages.js';
import type { DenseTable, SparseTable, Table, TableSchema } from './table.js';

/**
 * Rows in memory as a table with no labels. A dense row is an object by column name, or an array in the order of
 * `schema.columns`. A sparse row is `{ index: value }` with the indices of the file, or an array of every feature.
 */
export function encodeRows(schema: TableSchema, rows: readonly object[]): Table {
  if (!Array.isArray(rows)) throw new InputError('the rows must be an array of objects or of arrays');
  const odd = rows.findIndex((row) => typeof row !== 'object' || row === null);
  if (odd >= 0) throw new InputError(`row ${odd} is neither an object nor an array`);
  return schema.indexBase === undefined ? encodeDense(schema, rows) : encodeSparse(schema, rows);
}

function isList(row: object): row is unknown[] {
  return Array.isArray(row) || ArrayBuffer.isView(row);
}

function encodeDense(schema: TableSchema, rows: readonly object[]): DenseTable {
  const builder = new DenseBuilder({ schema, labelled: false, dropMissing: false }, rows.length);
  const names = schema.columns.map(({ name }) => name);
  const binding = { indexes: names.map((_, i) => i), format: POINT };
  for (const [i, row] of rows.entries()) {
    const cells = isList(row) ? row : cellsByName(row as Record<string, unknown>, names, `row ${i}`);
    if (cells.length !== names.length) {
      throw new InputError(`row ${i} has ${cells.length} values, but the columns are ${list(names)}`);
    }
    builder.add(cells, binding, () => `row ${i}`);
  }
  return builder.finish();
}

function cellsByName(row: Record<string, unknown>, names: readonly string[], where: string): unknown[] {
  if (names.every((name) => Object.hasOwn(row, name))) return names.map((name) => row[name]);
  const columns = Object.keys(row).map((name, index) => ({ index, name, cells: [] }));
  return namedColumns(where, columns, names).map(({ name }) => row[name]);
}

function encodeSparse(schema: TableSchema, rows: readonly object[]): SparseTable {
  const builder = new SparseBuilder({ schema, labelled: false }, rows.length, rows.length);
  for (const [i, row] of rows.entries()) {
    if (isList(row) && row.length !== schema.featureCount) {
      throw new InputError(`row ${i} has ${row.length} values, but there are ${schema.featureCount} features`);
    }
    const base = isList(row) ? 0 : schema.indexBase!;
    // An object lists its whole-number keys in rising order.
    for (const [key, cell] of Object.entries(row)) {
      if (!/^(0|[1-9]\d*)$/.test(key) || Number(key) < base) {
        throw new InputError(`row ${i}: ${quote(key)} is not an index, which is a whole number from ${base}`);
      }
      const value = numberOf(cell, POINT);
      if (Number.isNaN(value)) throw new InputError(`row ${i}, index ${key}: ${quote(textOf(cell))} is not a number`);
      if (value !== 0) builder.put(Number(key) - base, value);
    }
    builder.endRow(0);
  }
  return builder.finish();
}
