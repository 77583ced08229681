import type { DenseTable, SparseTable, Table } from '#data';
import { allocateForRun } from '../arena.js';
import { isFasterDense } from './design.js';
import type { Design } from './design.js';
import type { Label } from './features.js';
import type { Layout, Slot } from './layout.js';

/** Some of a table's rows, rising. Without `rows`, all. */
export interface Selection {
  readonly table: Table;
  readonly rows?: Uint32Array | undefined;
}

export function countOf({ table, rows }: Selection): number {
  return rows?.length ?? table.rows;
}

function listOf({ table, rows }: Selection): Uint32Array {
  return rows ?? new Uint32Array(table.rows).map((_, i) => i);
}

/**
 * The rows as a model sees them, less those that weigh nothing; undefined if none is left. It copies only what it must
 * change. Without a layout, the table's values are the features.
 */
export function designOf(selection: Selection, layout?: Layout, classWeights?: Map<Label, number>): Design | undefined {
  const { table } = selection;
  const rows = table.weights?.includes(0) ? listOf(selection).filter((i) => table.weights![i]! > 0) : selection.rows;
  const count = countOf({ table, rows });
  if (count === 0) return undefined;
  const pick = (column?: Float64Array) =>
    column && rows ? new Float64Array(count).map((_, i) => column[rows[i]!]!) : column;
  const [labels, classes] = [pick(table.labels), table.schema.label?.classes];
  let weights = pick(table.weights);
  if (classWeights) {
    const factors = classes!.map((label) => classWeights.get(label) ?? 0);
    weights = labels!.map((label, i) => factors[label]! * (weights?.[i] ?? 1));
  }
  const dims = layout?.dims ?? table.schema.featureCount;
  const common = { rows: count, dims, labels, classes, otherLabels: table.otherLabels, weights };
  if (table.kind === 'sparse') return { ...common, kind: 'sparse', ...sparseRows(table, rows, layout?.sparseScales) };
  if (!layout || layout.isPlain)
    return { ...common, kind: 'dense', values: rows ? denseRows(table, rows) : table.values };
  const { slots } = layout;
  if (isFasterDense(slots.length, dims))
    return { ...common, kind: 'dense', values: encodeDense(table, listOf({ table, rows }), slots, dims) };
  return { ...common, kind: 'sparse', ...encodeSparse(table, listOf({ table, rows }), slots) };
}

function denseRows({ schema: { featureCount: width }, values }: DenseTable, rows: Uint32Array): Float64Array {
  const copy = allocateForRun(rows.length * width);
  // Neighbouring rows are copied together.
  for (let i = 0, end = 1; i < rows.length; i = end++) {
    while (rows[end] === rows[end - 1]! + 1) end++;
    copy.set(values.subarray(rows[i]! * width, (rows[end - 1]! + 1) * width), i * width);
  }
  return copy;
}

function sparseRows(table: SparseTable, rows: Uint32Array | undefined, scales: Float64Array | undefined) {
  let { offsets, indices, values } = table;
  if (rows) {
    offsets = new Uint32Array(rows.length + 1);
    rows.forEach((row, i) => (offsets[i + 1] = offsets[i]! + table.offsets[row + 1]! - table.offsets[row]!));
    [indices, values] = [new Uint32Array(offsets.at(-1)!), new Float64Array(offsets.at(-1)!)];
    rows.forEach((row, i) => {
      for (let from = table.offsets[row]!, to = offsets[i]!; to < offsets[i + 1]!; from++, to++) {
        indices[to] = table.indices[from]!;
        values[to] = table.values[from]!;
      }
    });
  }
  return { offsets, indices, values: scales ? values.map((value, e) => value / scales[indices[e]!]!) : values };
}

/** The feature that a slot other than a code's makes of a value. */
function featureOf({ role, fill, center, scale }: Slot, value: number): number {
  const isGap = Number.isNaN(value);
  return ((role === 'gap' ? Number(isGap) : isGap ? fill : value) - center) / scale;
}

function encodeDense({ schema, values }: DenseTable, rows: Uint32Array, slots: readonly Slot[], dims: number) {
  const features = allocateForRun(rows.length * dims);
  for (let i = 0; i < rows.length; i++) {
    const start = rows[i]! * schema.featureCount;
    for (const slot of slots) {
      const value = values[start + slot.source]!;
      if (slot.role !== 'code') features[i * dims + slot.feature] = featureOf(slot, value);
      else if (value >= 0) features[i * dims + slot.feature + value] = 1;
    }
  }
  return features;
}

/** A number has an entry even where it is 0, which makes its column a full one. */
function encodeSparse(table: DenseTable, rows: Uint32Array, slots: readonly Slot[]) {
  const offsets = new Uint32Array(rows.length + 1);
  const [indices, values] = [new Uint32Array(rows.length * slots.length), new Float64Array(rows.length * slots.length)];
  let length = 0;
  for (let i = 0; i < rows.length; i++) {
    const start = rows[i]! * table.schema.featureCount;
    for (const slot of slots) {
      const value = table.values[start + slot.source]!;
      const entry = slot.role === 'code' ? Number(value >= 0) : featureOf(slot, value);
      if (entry === 0 && slot.role !== 'number') continue;
      indices[length] = slot.role === 'code' ? slot.feature + value : slot.feature;
      values[length++] = entry;
    }
    offsets[i + 1] = length;
  }
  return { offsets, indices: indices.subarray(0, length), values: values.subarray(0, length) };
}
