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
