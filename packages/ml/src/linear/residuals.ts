import { productError } from '#cells';
import { DenseBlocks } from '../blocks/dense.js';
import { BLOCK_ROWS } from '../blocks/kernel.js';
import { stack } from '../matrix.js';
import { totalWeight } from '../table/design.js';
import type { DenseDesign, Design, SparseDesign } from '../table/design.js';
import { addProduct, sumError } from './exact.js';

/** Weighted sums over the rows. */
export interface Errors {
  weight: number;
  sum: number;
  squares: number;
}

export interface Residuals {
  /** Each row's label less its prediction. */
  values: Float64Array;
  /** The weighted residuals' product with each column, and last their sum: a row of high parts, then one of low parts. */
  products: Float64Array;
}

/** In twice the working precision, since the terms of a prediction may all but cancel. `weights` end in the intercept. */
export function residualsOf(design: Design, weights: Float64Array): Residuals {
  return design.kind === 'dense' ? denseResiduals(design, weights) : sparseResiduals(design, weights);
}

function denseResiduals(design: DenseDesign, weights: Float64Array): Residuals {
  const values = design.labels!.slice();
  const blocks = new DenseBlocks(design, undefined, 2, stack([weights, new Float64Array(weights.length)]));
  const { scores } = blocks;
  blocks.forEach((first, count) => {
    for (let i = 0; i < BLOCK_ROWS; i++) scores[i] = i < count ? values[first + i]! : 0;
    blocks.subtractExactly();
    for (let i = 0; i < count; i++) values[first + i] = scores[i]!;
    for (let i = 0; design.weights && i < count; i++) {
      const weight = design.weights[first + i]!;
      scores[BLOCK_ROWS + i] = weight * scores[BLOCK_ROWS + i]! + productError(weight, scores[i]!);
      scores[i]! *= weight;
    }
    blocks.accumulateExactly();
  });
  return { values, products: blocks.sums() };
}

function sparseResiduals(design: SparseDesign, weights: Float64Array): Residuals {
  const { rows, dims, offsets, indices, values: cells } = design;
  const [values, products, rest] = [new Float64Array(rows), new Float64Array(2 * (dims + 1)), new Float64Array(2)];
  for (let i = 0; i < rows; i++) {
    const [start, end, weight] = [offsets[i]!, offsets[i + 1]!, design.weights?.[i] ?? 1];
    rest[0] = design.labels![i]!;
    rest[1] = 0;
    addProduct(rest, 0, -weights[dims]!, 0, 1);
    for (let e = start; e < end; e++) addProduct(rest, 0, -weights[indices[e]!]!, 0, cells[e]!);
    const residual = (values[i] = rest[0] + rest[1]);
    const [high, low] = [weight * residual, weight * sumError(rest[0], rest[1]) + productError(weight, residual)];
    for (let e = start; e < end; e++) addProduct(products, indices[e]!, high, low, cells[e]!);
    addProduct(products, dims, high, low, 1);
  }
  return { values, products };
}

/** The residuals alone. A model that is only an intercept needs no pass over the features. */
export function residualValues(design: Design, weights: Float64Array): Float64Array {
  if (weights.subarray(0, -1).some((weight) => weight !== 0)) return residualsOf(design, weights).values;
  const intercept = weights.at(-1)!;
  return design.labels!.map((label) => label - intercept);
}

export function errorsOf(design: Design, residuals: Float64Array): Errors {
  const { weights } = design;
  let [sum, squares] = [0, 0];
  for (let i = 0; i < residuals.length; i++) {
    const weighted = weights ? weights[i]! * residuals[i]! : residuals[i]!;
    sum += weighted;
    squares += weighted * residuals[i]!;
  }
  return { weight: totalWeight(design), sum, squares };
}
