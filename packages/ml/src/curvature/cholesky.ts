// A factor is a lower triangle, packed row after row.
import { triangleSize } from './gram.js';

/** Four sums run at once, since each addition has to wait for the one before. */
function dotAt(x: Float64Array, xStart: number, y: Float64Array, yStart: number, length: number): number {
  let [s0, s1, s2, s3] = [0, 0, 0, 0];
  let j = 0;
  for (; j + 4 <= length; j += 4) {
    s0 += x[xStart + j]! * y[yStart + j]!;
    s1 += x[xStart + j + 1]! * y[yStart + j + 1]!;
    s2 += x[xStart + j + 2]! * y[yStart + j + 2]!;
    s3 += x[xStart + j + 3]! * y[yStart + j + 3]!;
  }
  for (; j < length; j++) s0 += x[xStart + j]! * y[yStart + j]!;
  return s0 + s1 + (s2 + s3);
}

/**
 * `entry` gives the matrix, for b <= a. Each squared pivot is raised by `damping` times its diagonal entry, which keeps the
 * factor sound where the matrix is singular.
 */
export function cholesky(size: number, entry: (a: number, b: number) => number, damping: number): Float64Array {
  const factor = new Float64Array(triangleSize(size));
  for (let a = 0, row = 0; a < size; row += ++a) {
    for (let b = 0, other = 0; b < a; other += ++b)
      factor[row + b] = (entry(a, b) - dotAt(factor, row, factor, other, b)) / factor[other + b]!;
    const own = entry(a, a);
    factor[row + a] = Math.sqrt(Math.max(own - dotAt(factor, row, factor, row, a), 0) + damping * own) || 1;
  }
  return factor;
}

/** Divides by the factored matrix, in place. */
export function solveFactored(factor: Float64Array, vector: Float64Array): Float64Array {
  for (let a = 0, row = 0; a < vector.length; row += ++a)
    vector[a] = (vector[a]! - dotAt(factor, row, vector, 0, a)) / factor[row + a]!;
  for (let a = vector.length - 1; a >= 0; a--) {
    const row = triangleSize(a);
    const value = (vector[a]! /= factor[row + a]!);
    for (let b = 0; b < a; b++) vector[b]! -= factor[row + b]! * value;
  }
  return vector;
}
