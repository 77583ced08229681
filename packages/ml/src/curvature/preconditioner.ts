import { rowsOf } from '../matrix.js';
import type { Moments } from '../table/moments.js';
import { cholesky, solveFactored } from './cholesky.js';
import { triangleSize } from './gram.js';
import type { Curvature } from './sample.js';

/**
 * A guess at a linear model's Hessian, in which all outputs share one matrix, each at its own scale. It changes the path
 * to the minimum, never the minimum.
 */
export interface Shared {
  /** For each output, the sum of the rows' second derivatives. */
  totals: Float64Array;
  /** Each feature's mean square. Outside the head, that is all that is known. */
  spreads: Float64Array;
  l2: number;
  /** The factor covers these features and the intercept, for an output of the mean total. */
  head?: { features: Uint32Array; factor: Float64Array };
}

const TINY = 1e-200;

/** The features that most rows have, since their products matter most. */
export function chooseHead({ means, entries }: Pick<Moments, 'means' | 'entries'>, limit: number): Uint32Array {
  if (!entries || entries.length <= limit) return new Uint32Array(Math.min(limit, means.length)).map((_, j) => j);
  const least = entries.toSorted().at(-limit)!;
  const [above, level]: [number[], number[]] = [[], []];
  entries.forEach((count, j) => count >= least && (count > least ? above : level).push(j));
  return Uint32Array.from([...above, ...level.slice(0, limit - above.length)]).sort();
}

/** From one matrix that is summed over the outputs. */
export function shareCurvature(
  { products, squares }: Curvature,
  features: Uint32Array,
  { totals, spreads, l2 }: Shared,
  damping: number,
): Shared {
  const total = totals.reduce((a, b) => a + b);
  const entry = (a: number, b: number) =>
    products[triangleSize(a) + b]! / totals.length + (a === b && a < features.length ? l2 : 0);
  const head = { features, factor: cholesky(features.length + 1, entry, damping) };
  return { totals, spreads: squares?.map((sum) => sum / Math.max(total, TINY)) ?? spreads, l2, head };
}

/** Divides by the guess, in place. The vector has a row for each output: the features, then the intercept. */
export function solveShared({ totals, spreads, l2, head }: Shared, vector: Float64Array): Float64Array {
  const dims = spreads.length;
  const mean = totals.reduce((a, b) => a + b) / totals.length;
  const places = head ? [...head.features, dims] : [];
  rowsOf(vector, dims + 1).forEach((row, k) => {
    const total = Math.max(totals[k]!, TINY);
    const part = Float64Array.from(places, (j) => row[j]!);
    for (let j = 0; j < dims; j++) row[j]! /= total * spreads[j]! + l2 || 1;
    row[dims]! /= total;
    if (head) solveFactored(head.factor, part).forEach((value, a) => (row[places[a]!] = (value * mean) / total));
  });
  return vector;
}
