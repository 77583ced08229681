import { InputError } from '#api';
import type { MapContext } from '#api';
import { featureNames } from '#data';
import type { DenseTable } from '#data';
import { stack } from './matrix.js';
import type { TableParams } from './table-params.js';

export type Table = Pick<DenseTable, 'values' | 'rows' | 'dropped'> & { readonly features: readonly string[] };

const tables = new WeakMap<object, Table>();

/** A partition's data as a table, whether it came from a file, as rows, or as `{ features, values }`. */
export function tableOf({ data, params, partition }: MapContext<unknown, TableParams>): Table {
  if (partition.descriptor !== undefined)
    return { ...(data as DenseTable), features: featureNames((data as DenseTable).schema) };
  const refuse = (problem: string) => new InputError(`data[${partition.index}] ${problem}`);
  if (typeof data !== 'object' || data === null) throw refuse(SHAPES);
  let table = tables.get(data);
  if (!table) {
    table = checkNumbers(Array.isArray(data) ? fromRows(data, params, refuse) : fromFlat(data, refuse), params, refuse);
    tables.set(data, table);
  }
  return table;
}

type Refuse = (problem: string) => InputError;
type Flat = Pick<Table, 'features' | 'values'>;

const SHAPES = 'must be an array of rows, or { features, values } with the names and a Float64Array of whole rows';

function fromRows(data: unknown[], { columns }: TableParams, refuse: Refuse): Flat {
  if (!data.every((row) => Array.isArray(row) || ArrayBuffer.isView(row))) throw refuse(SHAPES);
  const rows = data as ArrayLike<unknown>[];
  const features = columns ?? Array.from({ length: rows[0]?.length ?? 0 }, (_, j) => `column${j + 1}`);
  const odd = rows.findIndex((row) => row.length !== features.length || row.length === 0);
  if (odd >= 0) throw refuse(`has ${rows[odd]!.length} values in row ${odd}, and needs ${features.length || 'some'}`);
  // Left to itself, a typed array would turn null into 0.
  return { features, values: stack(rows.map((row) => Array.from(row, (x) => (typeof x === 'number' ? x : NaN)))) };
}

function fromFlat({ features, values }: Partial<Flat>, refuse: Refuse): Flat {
  const named = Array.isArray(features) && features.every((name) => typeof name === 'string');
  if (!named || !(values instanceof Float64Array) || values.length % features.length !== 0) throw refuse(SHAPES);
  return { features, values };
}

function checkNumbers({ features, values }: Flat, { dropMissing }: TableParams, refuse: Refuse): Table {
  const dims = features.length;
  const bad = new Set<number>();
  for (let i = 0; i < values.length; i++) {
    if (Number.isFinite(values[i])) continue;
    const row = Math.floor(i / dims);
    if (!dropMissing) {
      throw refuse(`lacks a finite number in row ${row}, column ${features[i % dims]}; correct it, or set dropMissing`);
    }
    bad.add(row);
  }
  const kept = bad.size ? values.filter((_, i) => !bad.has(Math.floor(i / dims))) : values;
  return { features, values: kept, rows: dims && kept.length / dims, dropped: bad.size };
}
