import type { Design } from '../table/design.js';
import { DenseBlocks } from './dense.js';
import { SparseBlocks } from './sparse.js';

/**
 * One synchronous pass of a linear model over a design. The rows are taken less an origin, and with a last feature of 1.
 * Weights and sums have a row of `dims + 1` numbers for each output.
 */
export interface Blocks {
  /** `BLOCK_ROWS` numbers for each output. */
  readonly scores: Float64Array;
  forEach(visit: (first: number, count: number) => void): void;
  /** Sets `scores` to the products of this block's rows with the weights. */
  score(): void;
  /** Adds this block's rows, times what `scores` now holds, to the sums. */
  accumulate(): void;
  /** Ends the pass. */
  sums(): Float64Array;
}

export function blocksOf(design: Design, origin: Float64Array | undefined, weights: Float64Array): Blocks {
  const outputs = weights.length / (design.dims + 1);
  if (design.kind === 'dense') return new DenseBlocks(design, origin, outputs, weights);
  return new SparseBlocks(design, origin, outputs, weights);
}

/** Copies a block's first `count` numbers to their rows' places. */
export function copyBlock(block: Float64Array, all: Float32Array | Float64Array, first: number, count: number): void {
  all.set(count === block.length ? block : block.subarray(0, count), first);
}
