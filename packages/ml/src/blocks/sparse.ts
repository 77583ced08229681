import { dot, rowOf } from '../matrix.js';
import type { SparseDesign } from '../table/design.js';
import { BLOCK_ROWS } from './kernel.js';
import type { Blocks } from './types.js';

/** Centring would fill the rows, so it is applied to the intercepts before, and to the sums after. */
export class SparseBlocks implements Blocks {
  readonly scores: Float64Array;
  private readonly width: number;
  private readonly intercepts: Float64Array;
  private readonly totals: Float64Array;
  private first = 0;
  private count = 0;

  constructor(
    private readonly design: SparseDesign,
    private readonly origin: Float64Array | undefined,
    private readonly outputs: number,
    private readonly weights: Float64Array,
  ) {
    const width = (this.width = design.dims + 1);
    this.scores = new Float64Array(outputs * BLOCK_ROWS);
    this.totals = new Float64Array(outputs * width);
    this.intercepts = Float64Array.from({ length: outputs }, (_, k) => {
      const row = rowOf(weights, k, width);
      return row[width - 1]! - (origin ? dot(origin, row) : 0);
    });
  }

  forEach(visit: (first: number, count: number) => void): void {
    for (this.first = 0; this.first < this.design.rows; this.first += BLOCK_ROWS) {
      this.count = Math.min(BLOCK_ROWS, this.design.rows - this.first);
      visit(this.first, this.count);
    }
  }

  score(): void {
    const { first, count, scores, weights } = this;
    const { offsets, indices, values } = this.design;
    for (let k = 0, base = 0; k < this.outputs; k++, base += this.width) {
      for (let i = 0; i < count; i++) {
        let score = this.intercepts[k]!;
        for (let e = offsets[first + i]!, end = offsets[first + i + 1]!; e < end; e++) {
          score += weights[base + indices[e]!]! * values[e]!;
        }
        scores[k * BLOCK_ROWS + i] = score;
      }
    }
  }

  accumulate(): void {
    const { first, count, scores, totals, width } = this;
    const { offsets, indices, values } = this.design;
    for (let k = 0, base = 0; k < this.outputs; k++, base += width) {
      for (let i = 0; i < count; i++) {
        const factor = scores[k * BLOCK_ROWS + i]!;
        for (let e = offsets[first + i]!, end = offsets[first + i + 1]!; e < end; e++) {
          totals[base + indices[e]!]! += factor * values[e]!;
        }
        totals[base + width - 1]! += factor;
      }
    }
  }

  sums(): Float64Array {
    const { origin, totals, width } = this;
    for (let base = 0; origin && base < totals.length; base += width) {
      const factors = totals[base + width - 1]!;
      for (let j = 0; j < origin.length; j++) totals[base + j]! -= origin[j]! * factors;
    }
    return totals;
  }
}
