// Conjugate gradients, for more features than a factor can hold. Weights end in the score at the origin.
import { blocksOf } from '../blocks/blocks.js';
import { triangleSize } from '../curvature/gram.js';
import { chooseHead, shareCurvature, solveShared } from '../curvature/preconditioner.js';
import type { Shared } from '../curvature/preconditioner.js';
import type { Curvature, Probe } from '../curvature/sample.js';
import { addScaled, dot } from '../matrix.js';
import type { Design } from '../table/design.js';
import { entriesPerRow } from '../table/moments.js';
import type { Moments } from '../table/moments.js';
import type { Settings } from './params.js';

export interface Search {
  guess: Shared;
  /** Minus half the loss's gradient. */
  slopes: Float64Array;
  /** About how much of the loss is left to gain. */
  promise: number;
}

const MAX_HEAD = 1024;
const SAMPLE_PRODUCTS = 2e9;
/** Categories add up to the intercept, and rounding along such a flat direction must not be taken for a slope. */
const DAMPING = 1e-8;

export function probeOf(moments: Moments): Probe {
  const { rows, weight, scatter } = moments;
  const head = chooseHead(moments, MAX_HEAD);
  const entries = Math.min(entriesPerRow(moments), MAX_HEAD) + 1;
  const share = Math.max(4 * MAX_HEAD, SAMPLE_PRODUCTS / (entries * entries)) / rows;
  return { head, share, precisions: share < 1 ? scatter.map((sum) => sum && weight / sum) : undefined };
}

/** The centred columns' weighted products with the scores of `weights`, or with the labels less those scores. */
export function multiply(
  design: Design,
  origin: Float64Array,
  weights: Float64Array,
  labels?: Float64Array,
): Float64Array {
  const blocks = blocksOf(design, origin, weights);
  const { scores } = blocks;
  blocks.forEach((first, count) => {
    blocks.score();
    for (let i = 0; labels && i < count; i++) scores[i] = labels[first + i]! - scores[i]!;
    for (let i = 0; design.weights && i < count; i++) scores[i]! *= design.weights[first + i]!;
    blocks.accumulate();
  });
  return blocks.sums();
}

/** Adds the penalty's share to a product. With no intercept, the last weight never moves. */
function penalized(
  product: Float64Array,
  weights: Float64Array,
  factor: number,
  { intercept }: Settings,
): Float64Array {
  if (!intercept) product[product.length - 1] = 0;
  return addScaled(product, factor, weights.subarray(0, -1));
}

export function startSearch(
  { curvature, product }: { curvature: Curvature; product: Float64Array },
  { head }: Probe,
  weights: Float64Array,
  weight: number,
  params: Settings,
): { search: Search; direction: Float64Array } {
  if (!params.intercept) curvature.products.fill(0, triangleSize(head.length), -1);
  const plain = { totals: Float64Array.of(weight), spreads: curvature.squares!, l2: params.l2 };
  const guess = shareCurvature(curvature, head, plain, DAMPING);
  const slopes = penalized(product, weights, -params.l2, params);
  const direction = solveShared(guess, slopes.slice());
  return { search: { guess, slopes, promise: dot(slopes, direction) }, direction };
}

/** Moves `weights` to the minimum along `direction`, whose `product` the round found, and returns the next direction. */
export function stepSearch(
  search: Search,
  weights: Float64Array,
  direction: Float64Array,
  product: Float64Array,
  params: Settings,
): Float64Array {
  const bend = penalized(product, direction, params.l2, params);
  const length = search.promise / dot(direction, bend);
  addScaled(weights, length, direction);
  addScaled(search.slopes, -length, bend);
  const steepest = solveShared(search.guess, search.slopes.slice());
  const before = search.promise;
  search.promise = dot(search.slopes, steepest);
  return addScaled(steepest, search.promise / before, direction);
}

/** About the squared length of the fit, against which a promise is small or not. */
export function sizeOf({ guess: { totals, spreads } }: Search, weights: Float64Array): number {
  return spreads.reduce((sum, spread, j) => sum + totals[0]! * spread * weights[j]! * weights[j]!, 0);
}
