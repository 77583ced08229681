import { allocateForRun } from '../arena.js';
import type { Label } from './features.js';

interface Rows {
  readonly rows: number;
  /** How many features a row has. */
  readonly dims: number;
  /** One for each row: a number, or a position in `classes`, which is -1 for a class that is not among them. */
  readonly labels?: Float64Array | undefined;
  readonly classes?: readonly Label[] | undefined;
  /** How the data spells the labels that are -1. */
  readonly otherLabels?: readonly string[] | undefined;
  /** One for each row, above 0. Without them every row weighs 1. */
  readonly weights?: Float64Array | undefined;
  readonly values: Float64Array;
}

export interface DenseDesign extends Rows {
  readonly kind: 'dense';
}

/** Compressed sparse rows, as in a `SparseTable`. */
export interface SparseDesign extends Rows {
  readonly kind: 'sparse';
  readonly offsets: Uint32Array;
  readonly indices: Uint32Array;
}

/** Rows as a model sees them: finite numbers only. It may share its arrays with the loaded table, so it never changes. */
export type Design = DenseDesign | SparseDesign;

/** A partition's rows. A set that has none is undefined. */
export interface Designs {
  readonly training: Design | undefined;
  readonly validation: Design | undefined;
}

/** The SIMD kernels go through this many cells in the time that a sparse loop takes for one entry. */
const CELLS_PER_ENTRY = 4;

export function isFasterDense(entries: number, cells: number): boolean {
  return cells <= CELLS_PER_ENTRY * entries;
}

/** Remembers what follows from a design for as long as the design lives. */
function derived<Value>(derive: (design: SparseDesign) => Value): (design: SparseDesign) => Value {
  const known = new WeakMap<SparseDesign, Value>();
  return (design) => {
    if (!known.has(design)) known.set(design, derive(design));
    return known.get(design)!;
  };
}

const withZeros = derived((design): DenseDesign => {
  const { rows, dims } = design;
  const values = allocateForRun(rows * dims);
  for (let i = 0; i < rows; i++) copyRow(design, i, values.subarray(i * dims, (i + 1) * dims));
  return { ...design, kind: 'dense', values };
});

/** Sparse rows that have few zeros are filled with them, once. */
export function fastestForm(design: Design): Design {
  const isFull = design.kind === 'sparse' && isFasterDense(design.values.length, design.rows * design.dims);
  return isFull ? withZeros(design) : design;
}

/** How many rows have an entry for each feature. */
export function entryCounts({ dims, indices }: SparseDesign): Float64Array {
  const counts = new Float64Array(dims);
  for (let e = 0; e < indices.length; e++) counts[indices[e]!]!++;
  return counts;
}

/**
 * 1 for each feature that has an entry in every row. Such a column may lie far from 0, as timestamps do, so sums of
 * squares must measure it from a nearby point.
 */
export const fullColumns = derived((design) => {
  const counts = entryCounts(design);
  const full = new Uint8Array(design.dims);
  for (let j = 0; j < full.length; j++) full[j] = Number(counts[j] === design.rows);
  return full;
});

/** Writes a row's features to the start of `target`. */
export function copyRow(design: Design, row: number, target: Float64Array): void {
  const { values, dims } = design;
  if (design.kind === 'dense') {
    for (let j = 0; j < dims; j++) target[j] = values[row * dims + j]!;
    return;
  }
  target.fill(0, 0, dims);
  for (let e = design.offsets[row]!; e < design.offsets[row + 1]!; e++) target[design.indices[e]!] = values[e]!;
}

export function dotRow(design: Design, row: number, coefficients: Float64Array): number {
  const { values, dims } = design;
  let total = 0;
  if (design.kind === 'dense') for (let j = 0; j < dims; j++) total += coefficients[j]! * values[row * dims + j]!;
  else {
    for (let e = design.offsets[row]!; e < design.offsets[row + 1]!; e++)
      total += coefficients[design.indices[e]!]! * values[e]!;
  }
  return total;
}

export function totalWeight({ rows, weights }: Design): number {
  return weights?.reduce((a, b) => a + b, 0) ?? rows;
}
