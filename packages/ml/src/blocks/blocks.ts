import type { Design } from '../table/design.js';
import { DenseBlocks } from './dense.js';
import { SparseBlocks } from './sparse.js';
import type { Blocks } from './types.js';

export function blocksOf(design: Design, origin: Float64Array | undefined, weights: Float64Array): Blocks {
  const outputs = weights.length / (design.dims + 1);
  if (design.kind === 'dense') return new DenseBlocks(design, origin, outputs, weights);
  return new SparseBlocks(design, origin, outputs, weights);
}

/** Copies a block's first `count` numbers to their rows' places. */
export function copyBlock(block: Float64Array, all: Float32Array | Float64Array, first: number, count: number): void {
  all.set(count === block.length ? block : block.subarray(0, count), first);
}
