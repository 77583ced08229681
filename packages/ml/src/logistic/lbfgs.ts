import { addScaled, dot } from '../matrix.js';
import { solveGuess } from './guess.js';
import type { Guess } from './guess.js';
import { memoryLength } from './size.js';

/** A step, and how the gradient changed along it. */
export interface Pair {
  step: Float64Array;
  change: Float64Array;
  curvature: number;
}

const SUFFICIENT = 1e-4;
/** The share of the loss that rounding may account for. */
const NOISE = 1e-12;

export function remember(pairs: Pair[], step: Float64Array, change: Float64Array): Pair[] {
  const curvature = dot(step, change);
  if (!(curvature > 0)) return [];
  return [...pairs, { step, change, curvature }].slice(-memoryLength(step.length));
}

/**
 * The two-loop recursion: the step to the minimum of the quadratic that fits the remembered pairs. A guess that is not
 * fresh is right only up to a factor.
 */
export function descend(gradient: Float64Array, pairs: readonly Pair[], guess: Guess, isFresh: boolean): Float64Array {
  const direction = addScaled(new Float64Array(gradient.length), -1, gradient);
  const shares = pairs.toReversed().map(({ step, change, curvature }) => {
    const share = dot(step, direction) / curvature;
    addScaled(direction, -share, change);
    return share;
  });
  solveGuess(guess, direction);
  const last = pairs.at(-1);
  if (last && !isFresh) {
    const scale = last.curvature / dot(last.change, solveGuess(guess, last.change.slice()));
    for (let j = 0; j < direction.length; j++) direction[j]! *= scale;
  }
  for (const { step, change, curvature } of pairs) {
    addScaled(direction, shares.pop()! - dot(change, direction) / curvature, step);
  }
  return direction;
}

/** The loss at one end of a step, and its derivative along the whole step. */
interface End {
  loss: number;
  slope: number;
}

/** Armijo's condition. Close to the minimum the losses differ by less than their rounding, and the slopes decide. */
export function isProgress(from: End, to: End): boolean {
  if (to.loss <= from.loss + SUFFICIENT * from.slope) return true;
  return to.loss <= from.loss * (1 + NOISE) && to.slope <= (2 * SUFFICIENT - 1) * from.slope;
}

/** The share of a step to try, after it went too far. */
export function shortening(from: End, to: End): number {
  const minimum = -from.slope / (2 * (to.loss - from.loss - from.slope));
  return minimum > 0.1 ? Math.min(minimum, 0.5) : 0.1;
}
