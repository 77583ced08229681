// Twice the working precision, as in kernels/blocks/exact.ts. A set of such numbers is its high parts, then its low parts.
import { productError } from '#cells';

/** What rounding takes from `a + b`. */
export function sumError(a: number, b: number): number {
  const sum = a + b;
  const share = sum - a;
  return a - (sum - share) + (b - share);
}

/** Adds `high + low`, times `factor`, to one of the sums. */
export function addProduct(sums: Float64Array, at: number, high: number, low: number, factor: number): void {
  const product = high * factor;
  sums[at + (sums.length >> 1)]! += productError(high, factor) + low * factor + sumError(sums[at]!, product);
  sums[at]! += product;
}

/** Near the solution the partitions' sums cancel, so what each addition rounds away is kept. */
export function mergeExactly(left: Float64Array, right: Float64Array): Float64Array {
  const half = left.length / 2;
  for (let j = 0; j < half; j++) {
    left[half + j]! += right[half + j]! + sumError(left[j]!, right[j]!);
    left[j]! += right[j]!;
  }
  return left;
}
