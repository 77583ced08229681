export interface Fit {
  /** How many rows are of a class that the candidate has. Only they add to the rest. */
  known: number;
  correct: number;
  loss: number;
  /** For each output, the weighted sum of p (1 - p). */
  curvature: Float64Array;
  gradient: Float64Array | undefined;
}
