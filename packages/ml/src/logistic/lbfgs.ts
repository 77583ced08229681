import { addScaled, dot } from '../matrix.js';
import type { Preconditioner } from './preconditioner.js';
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
const MAX_DRIFT = 0.1;

export function remember(pairs: Pair[], step: Float64Array, change: Float64Array, guess: Preconditioner): Pair[] {
  const curvature = dot(step, change);
  if (!(curvature > 0)) return [];
  // While the curvature still changes from one point to the next, a fresh Hessian knows more than the past steps do.
  if (guess.curvatureAlong && Math.abs(guess.curvatureAlong(step) / curvature - 1) > MAX_DRIFT) return [];
  return [...pairs, { step, change, curvature }].slice(-memoryLength(step.length));
}

/** The two-loop recursion: the step to the minimum of the quadratic that fits the remembered pairs. */
export function descend(gradient: Float64Array, pairs: readonly Pair[], guess: Preconditioner): Float64Array {
  const direction = addScaled(new Float64Array(gradient.length), -1, gradient);
  const shares = pairs.toReversed().map(({ step, change, curvature }) => {
    const share = dot(step, direction) / curvature;
    addScaled(direction, -share, change);
    return share;
  });
  guess.solve(direction);
  const last = pairs.at(-1);
  if (last && !guess.curvatureAlong) {
    const scale = last.curvature / dot(last.change, guess.solve(last.change.slice()));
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
