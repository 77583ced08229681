import { InputError } from '#api';
import { BLOCK_ROWS } from '../blocks/kernel.js';
import { DenseBlocks } from '../blocks/dense.js';
import { addScaled } from '../matrix.js';
import { entryCounts, fullColumns, totalWeight } from './design.js';
import type { DenseDesign, Design, SparseDesign } from './design.js';
import { listNames } from './features.js';

export interface Moments {
  rows: number;
  /** The sum of the rows' weights. */
  weight: number;
  means: Float64Array;
  /** Each column's weighted sum of squared distances from its mean. */
  scatter: Float64Array;
  /** Of sparse rows: how many have an entry in each column. */
  entries?: Float64Array | undefined;
  /** Of a table that has gaps: the weight that each column lacks. */
  gaps?: Float64Array | undefined;
}

export function momentsOf(design: Design): Moments {
  const { rows, dims } = design;
  const weight = totalWeight(design);
  // Measuring from the first row loses nothing to a large offset, and gives a constant column its exact mean.
  const origin = design.kind === 'dense' ? design.values.slice(0, dims) : sparseOrigin(design);
  const sums = design.kind === 'dense' ? denseSums(design, origin) : sparseSums(design, origin);
  const scatter = origin.map((_, j) => Math.max(0, sums[dims + 1 + j]! - (sums[j]! / weight) * sums[j]!));
  const entries = design.kind === 'sparse' ? entryCounts(design) : undefined;
  return { rows, weight, means: origin.map((start, j) => start + sums[j]! / weight), scatter, entries };
}

// Values never change, and those of a held table serve run after run.
const unweightedSums = new WeakMap<Float64Array, Float64Array>();

/** Two rows, as `Blocks` lays them out: the sums of the values, and of their squares. */
function denseSums(design: DenseDesign, origin: Float64Array): Float64Array {
  const known = !design.weights && unweightedSums.get(design.values);
  if (known) return known;
  const blocks = new DenseBlocks(design, origin, 2);
  blocks.scores.fill(1);
  blocks.forEach((first, count) => {
    const weights = design.weights?.subarray(first, first + count);
    if (weights) for (const start of [0, BLOCK_ROWS]) blocks.scores.set(weights, start);
    blocks.accumulate(0, 1);
    blocks.square();
    blocks.accumulate(1, 2);
  });
  const sums = blocks.sums();
  if (!design.weights) unweightedSums.set(design.values, sums);
  return sums;
}

function sparseOrigin(design: SparseDesign): Float64Array {
  const { dims, offsets, indices, values } = design;
  const [origin, full] = [new Float64Array(dims), fullColumns(design)];
  for (let e = 0; e < offsets[1]!; e++) if (full[indices[e]!]) origin[indices[e]!] = values[e]!;
  return origin;
}

function sparseSums({ rows, dims, offsets, indices, values, weights }: SparseDesign, origin: Float64Array) {
  const sums = new Float64Array(2 * (dims + 1));
  for (let i = 0; i < rows; i++) {
    const weight = weights ? weights[i]! : 1;
    for (let e = offsets[i]!, end = offsets[i + 1]!; e < end; e++) {
      const j = indices[e]!;
      const value = values[e]! - origin[j]!;
      sums[j]! += weight * value;
      sums[dims + 1 + j]! += weight * value * value;
    }
  }
  return sums;
}

export function mergeMoments(left: Moments, right: Moments): Moments {
  for (let j = 0; j < left.means.length; j++) {
    const [ours, theirs] = [left.weight - (left.gaps?.[j] ?? 0), right.weight - (right.gaps?.[j] ?? 0)];
    const share = theirs && theirs / (ours + theirs);
    const gap = right.means[j]! - left.means[j]!;
    left.means[j]! += gap * share;
    left.scatter[j]! += right.scatter[j]! + gap * gap * ours * share;
  }
  for (const name of ['entries', 'gaps'] as const) if (left[name] && right[name]) addScaled(left[name], 1, right[name]);
  return { ...left, rows: left.rows + right.rows, weight: left.weight + right.weight };
}

/** How many entries a row has, on average. */
export function entriesPerRow({ rows, means, entries }: Moments): number {
  return entries ? entries.reduce((a, b) => a + b, 0) / rows : means.length;
}

export function refuseOverflow({ weight, means, scatter }: Moments, names: () => readonly string[]): void {
  const j = scatter.findIndex((sum, i) => !Number.isFinite(sum + weight * means[i]! * means[i]!));
  if (j < 0) return;
  throw new InputError(
    `the values of ${listNames([names()[j]!])} are too large: their squares overflow; scale them down`,
  );
}
