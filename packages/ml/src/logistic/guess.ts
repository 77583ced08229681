// The guess at the Hessian that L-BFGS corrects, and when to measure it anew.
import { solveFactored } from '../curvature/cholesky.js';
import { chooseHead, shareCurvature, solveShared } from '../curvature/preconditioner.js';
import type { Shared } from '../curvature/preconditioner.js';
import type { Curvature, Probe } from '../curvature/sample.js';
import { isFasterDense } from '../table/design.js';
import { entriesPerRow } from '../table/moments.js';
import type { Moments } from '../table/moments.js';
import type { Fit } from './fit.js';
import { DAMPING, factorHessian } from './hessian.js';
import { hasHessianEachRound, hasWholeHessian, memoryLength } from './size.js';

/** The factor of the whole Hessian, or a matrix that the outputs share. */
export type Guess = Float64Array | Shared;

export interface Gauge {
  head: Uint32Array;
  share: number;
  /** About how many rounds one Hessian costs as much as. */
  cost: number;
}

/** A Hessian this cheap is not worth a smaller sample. */
const SAMPLE_PRODUCTS = 32_000_000;
const MAX_DENSE_SAMPLE = 20_000;
const [MAX_DENSE_HEAD, MAX_SPARSE_HEAD] = [4096, 1024];

export function chooseGauge(moments: Moments, outputs: number): Gauge {
  const { rows, means } = moments;
  const [weights, entries] = [outputs * (means.length + 1), entriesPerRow(moments) + 1];
  const isDense = isFasterDense(entries, means.length);
  const isWhole = hasWholeHessian(weights);
  const head = chooseHead(moments, isWhole || isDense ? MAX_DENSE_HEAD : MAX_SPARSE_HEAD);
  const copies = isWhole ? outputs : 1;
  const [size, rowSize] = [copies * (head.length + 1), copies * Math.min(entries, head.length + 1)];
  const cheap = Math.min(isDense ? MAX_DENSE_SAMPLE : Infinity, SAMPLE_PRODUCTS / (rowSize * rowSize));
  const sample = Math.min(rows, Math.max((hasHessianEachRound(weights) ? 16 : 4) * size, cheap));
  const products = (sample * rowSize * rowSize) / 2 + (size * size * size) / 6;
  return {
    head,
    share: sample / rows,
    cost: products / (3 * rows * entries * outputs + 8 * weights * memoryLength(weights)),
  };
}

export function probeOf({ head, share }: Gauge, variances: Float64Array): Probe {
  return { head, share, precisions: share < 1 ? variances.map((variance) => variance && 1 / variance) : undefined };
}

/** Without a measure, it standardises the columns: that is the Hessian's diagonal if all rows are equally uncertain. */
export function guessOf(
  measured: Curvature | undefined,
  fit: Fit,
  { head }: Gauge,
  variances: Float64Array,
  l2: number,
): Guess {
  const plain = { totals: fit.curvature, spreads: variances, l2 };
  if (!measured) return plain;
  if (hasWholeHessian(fit.gradient!.length)) return factorHessian(measured, fit, variances, l2);
  return shareCurvature(measured, head, plain, DAMPING);
}

/** Divides by the guess, in place. */
export function solveGuess(guess: Guess, vector: Float64Array): Float64Array {
  return guess instanceof Float64Array ? solveFactored(guess, vector) : solveShared(guess, vector);
}

/** How many steps one stretch of progress is measured over. */
const WINDOW = 5;
/** No Hessian is too dear to save this many rounds, since the rounds are limited. */
const MAX_PATIENCE = 200;
/** About how many rounds are still needed after a Hessian. */
const ROUNDS_AFTER = 25;

/**
 * Whether a new Hessian is worth its cost, by how fast the loss has fallen since the last one. `losses` are those of
 * the steps since then, and `goal` is the gain that is small enough to stop at.
 */
export function isTooSlow(losses: readonly number[], goal: number, { cost }: Gauge): boolean {
  const patience = Math.min(cost, MAX_PATIENCE);
  // The wait limits what is wasted where a Hessian does not help.
  if (losses.length <= Math.max(2 * WINDOW, patience / 4)) return false;
  const [early, middle, late] = [losses.at(-1 - 2 * WINDOW)!, losses.at(-1 - WINDOW)!, losses.at(-1)!];
  const gain = middle - late;
  if (gain <= goal) return false;
  const pace = Math.log((early - middle) / gain) / WINDOW;
  return !(Math.log(gain / goal) < pace * (patience + ROUNDS_AFTER));
}
