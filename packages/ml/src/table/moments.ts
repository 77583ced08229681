import { InputError } from '#api';
import type { DenseTable, SparseTable, Table } from '#data';
import { DenseBlocks } from '../blocks/dense.js';
import { listNames, namesOf } from './features.js';
import type { Shape } from './features.js';

export interface Moments {
  rows: number;
  means: Float64Array;
  /** Each column's sum of squared distances from its mean. */
  scatter: Float64Array;
}

export function momentsOf(table: Table): Moments | undefined {
  const { rows } = table;
  if (rows === 0) return undefined;
  const dims = table.schema.featureCount;
  // Measuring from the first row loses nothing to a large offset, and gives a constant column its exact mean.
  const origin = table.kind === 'dense' ? table.values.slice(0, dims) : new Float64Array(dims);
  const sums = table.kind === 'dense' ? denseSums(table, origin) : sparseSums(table);
  const scatter = origin.map((_, j) => Math.max(0, sums[dims + 1 + j]! - (sums[j]! / rows) * sums[j]!));
  return { rows, means: origin.map((start, j) => start + sums[j]! / rows), scatter };
}

/** Two rows, as `Blocks` lays them out: the sums of the values, and of their squares. */
function denseSums(table: DenseTable, origin: Float64Array): Float64Array {
  const blocks = new DenseBlocks(table, origin, 2);
  blocks.scores.fill(1);
  blocks.forEach(() => {
    blocks.accumulate(0, 1);
    blocks.square();
    blocks.accumulate(1, 2);
  });
  return blocks.sums();
}

function sparseSums({ schema, indices, values }: SparseTable): Float64Array {
  const width = schema.featureCount + 1;
  const sums = new Float64Array(2 * width);
  for (let e = 0; e < indices.length; e++) {
    sums[indices[e]!]! += values[e]!;
    sums[width + indices[e]!]! += values[e]! * values[e]!;
  }
  return sums;
}

export function mergeMoments(left: Moments, right: Moments): Moments {
  const rows = left.rows + right.rows;
  const share = right.rows / rows;
  for (let j = 0; j < left.means.length; j++) {
    const gap = right.means[j]! - left.means[j]!;
    left.means[j]! += gap * share;
    left.scatter[j]! += right.scatter[j]! + gap * gap * left.rows * share;
  }
  return { ...left, rows };
}

export function refuseOverflow({ rows, means, scatter }: Moments, shape: Shape): void {
  const j = scatter.findIndex((sum, i) => !Number.isFinite(sum + rows * means[i]! * means[i]!));
  if (j < 0) return;
  throw new InputError(
    `the values of ${listNames([namesOf(shape)[j]!])} are too large: their squares overflow; scale them down`,
  );
}
