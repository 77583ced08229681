import { locate } from '../arena.js';
import { rowOf } from '../matrix.js';
import type { DenseDesign } from '../table/design.js';
import { BLOCK_ROWS, kernelIn } from './kernel.js';
import type { Kernel } from './kernel.js';
import type { Blocks } from './types.js';

function layout(dims: number, outputs: number) {
  const stride = Math.ceil((dims + 1) / 2) * 16;
  const origin = BLOCK_ROWS * stride;
  const weights = origin + stride;
  const sums = weights + outputs * stride;
  const scores = sums + outputs * stride;
  return { stride, origin, weights, sums, scores, end: scores + outputs * BLOCK_ROWS * 8 };
}

/** A block is centred into scratch space once, and is still in the cache for all that is done to it. */
export class DenseBlocks implements Blocks {
  readonly scores: Float64Array;
  private readonly dims: number;
  private readonly at: ReturnType<typeof layout>;
  private readonly kernel: Kernel;
  private readonly scratch: Float64Array;
  private readonly address: number;

  constructor(
    private readonly design: DenseDesign,
    origin: Float64Array | undefined,
    private readonly outputs: number,
    weights?: Float64Array,
  ) {
    const dims = (this.dims = design.dims);
    const at = (this.at = layout(dims, outputs));
    const { memory, address } = locate(design.values, at.end);
    this.address = address;
    this.kernel = kernelIn(memory);
    this.scratch = new Float64Array(memory.buffer, 0, at.end / 8).fill(0);
    this.scores = this.scratch.subarray(at.scores / 8);
    if (origin) this.scratch.set(origin, at.origin / 8);
    for (let k = 0; weights && k < outputs; k++) {
      this.scratch.set(rowOf(weights, k, dims + 1), (at.weights + k * at.stride) / 8);
    }
  }

  forEach(visit: (first: number, count: number) => void): void {
    const { dims, at, design } = this;
    for (let first = 0; first < design.rows; first += BLOCK_ROWS) {
      const count = Math.min(BLOCK_ROWS, design.rows - first);
      this.kernel.center(0, at.stride, this.address + first * dims * 8, count, dims, at.origin);
      visit(first, count);
    }
  }

  score(): void {
    const { stride, weights, scores } = this.at;
    for (let k = 0; k < this.outputs; k++)
      this.kernel.score(0, stride, weights + k * stride, scores + k * BLOCK_ROWS * 8);
  }

  accumulate(from = 0, to = this.outputs): void {
    const { stride, sums, scores } = this.at;
    for (let k = from; k < to; k++) this.kernel.accumulate(0, stride, scores + k * BLOCK_ROWS * 8, sums + k * stride);
  }

  square(): void {
    this.kernel.square(0, this.at.stride);
  }

  /**
   * With two outputs, which serve as high and low parts: takes the first output's predictions from the targets in
   * `scores`, in twice the working precision.
   */
  subtractExactly(): void {
    const { stride, weights, scores } = this.at;
    this.kernel.subtractExactly(0, stride, weights, scores, scores + BLOCK_ROWS * 8);
  }

  /** As `accumulate`, where the two outputs are high and low parts. */
  accumulateExactly(): void {
    const { stride, sums, scores } = this.at;
    this.kernel.accumulateExactly(0, stride, scores, scores + BLOCK_ROWS * 8, sums, sums + stride);
  }

  sums(): Float64Array {
    const width = this.dims + 1;
    const sums = new Float64Array(this.outputs * width);
    for (let k = 0; k < this.outputs; k++) {
      const start = (this.at.sums + k * this.at.stride) / 8;
      sums.set(this.scratch.subarray(start, start + width), k * width);
    }
    return sums;
  }
}
