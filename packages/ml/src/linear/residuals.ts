import type { DenseTable } from '#data';
import { DenseBlocks } from '../blocks/dense.js';
import { BLOCK_ROWS } from '../blocks/kernel.js';
import { stack } from '../matrix.js';

export interface Errors {
  rows: number;
  sum: number;
  squares: number;
}

export interface Residuals {
  /** Each row's label less its prediction. */
  values: Float64Array;
  /** The residuals' product with each column, and last their sum: a row of high parts, then one of low parts. */
  products: Float64Array;
}

/** In twice the working precision, since the terms of a prediction may all but cancel. `weights` end in the intercept. */
export function residualsOf(table: DenseTable, weights: Float64Array): Residuals {
  const values = table.labels!.slice();
  const blocks = new DenseBlocks(table, undefined, 2, stack([weights, new Float64Array(weights.length)]));
  const { scores } = blocks;
  blocks.forEach((first, count) => {
    for (let i = 0; i < BLOCK_ROWS; i++) scores[i] = i < count ? values[first + i]! : 0;
    blocks.fitExactly();
    for (let i = 0; i < count; i++) values[first + i] = scores[i]!;
  });
  return { values, products: blocks.sums() };
}

/** The residuals alone. A model that is only an intercept needs no pass over the features. */
export function residualValues(table: DenseTable, weights: Float64Array): Float64Array {
  if (weights.subarray(0, -1).some((weight) => weight !== 0)) return residualsOf(table, weights).values;
  const intercept = weights.at(-1)!;
  return table.labels!.map((label) => label - intercept);
}

export function errorsOf(residuals: Float64Array): Errors {
  let [sum, squares] = [0, 0];
  for (let i = 0; i < residuals.length; i++) {
    sum += residuals[i]!;
    squares += residuals[i]! * residuals[i]!;
  }
  return { rows: residuals.length, sum, squares };
}

/** Near the solution the partitions' products cancel, so what each addition rounds away is kept. */
export function mergeProducts(left: Float64Array, right: Float64Array): Float64Array {
  const width = left.length / 2;
  for (let j = 0; j < width; j++) {
    const [a, b] = [left[j]!, right[j]!];
    const share = (left[j] = a + b) - a;
    left[width + j]! += right[width + j]! + (a - (left[j]! - share) + (b - share));
  }
  return left;
}
