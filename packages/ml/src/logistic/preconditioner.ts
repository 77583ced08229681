import { dot, rowOf } from '../matrix.js';

/** A guess at the loss's Hessian, which L-BFGS corrects. It changes the path to the minimum, never the minimum. */
export interface Preconditioner {
  /** Divides by it, in place. */
  solve(vector: Float64Array): Float64Array;
  /** The second derivative along a step. Absent if the guess is right only up to a factor. */
  curvatureAlong?(step: Float64Array): number;
}

/** Keeps the matrix definite where the loss is flat: along collinear columns, or when all classes move as one. */
const DAMPING = 1e-11;
const TINY = 1e-200;

/** Standardises the columns: it is the diagonal of the Hessian if all rows were equally uncertain. */
export function diagonal(curvature: Float64Array, variances: Float64Array, l2: number): Preconditioner {
  const dims = variances.length;
  return {
    solve(vector) {
      curvature.forEach((total, k) => {
        const row = rowOf(vector, k, dims + 1);
        for (let j = 0; j < dims; j++) row[j]! /= total * variances[j]! + l2 || 1;
        row[dims]! /= Math.max(total, TINY);
      });
      return vector;
    },
  };
}

/** The Cholesky factor of what `sampleHessian` gave, with the penalty added. `floor` is the least of each diagonal. */
export function cholesky(squares: Float64Array, floor: Float64Array, width: number, l2: number): Preconditioner {
  const size = floor.length;
  const entry = (a: number, b: number) => {
    const [k, l, i, j] = [Math.floor(a / width), Math.floor(b / width), a % width, b % width];
    return squares[(((k * (k + 1)) / 2 + l) * width + Math.max(i, j)) * width + Math.min(i, j)]!;
  };
  const factor = Array.from({ length: size }, (_, a) => new Float64Array(a));
  const pivots = new Float64Array(size);
  factor.forEach((row, a) => {
    for (let b = 0; b < a; b++) row[b] = (entry(a, b) - dot(factor[b]!, row)) / pivots[b]!;
    const own = Math.max(entry(a, a), floor[a]!) + (a % width === width - 1 ? 0 : l2);
    pivots[a] = Math.sqrt(Math.max(own - dot(row, row), 0) + DAMPING * own) || 1;
  });
  return {
    solve(vector) {
      factor.forEach((row, a) => (vector[a] = (vector[a]! - dot(row, vector)) / pivots[a]!));
      for (let a = size - 1; a >= 0; a--) {
        const value = (vector[a]! /= pivots[a]!);
        factor[a]!.forEach((share, b) => (vector[b]! -= share * value));
      }
      return vector;
    },
    curvatureAlong(step) {
      const image = step.map((value, a) => value * pivots[a]!);
      factor.forEach((row, a) => row.forEach((share, b) => (image[b]! += share * step[a]!)));
      return dot(image, image);
    },
  };
}
