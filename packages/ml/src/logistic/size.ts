import { InputError } from '#api';

// The update function's state is one value, which is copied every round and may not exceed 1 GiB.
const MAX_WEIGHTS = 12_000_000;
const REMEMBERED_WEIGHTS = 6_000_000;

/** Up to this many weights, a Hessian in every round costs less than the rounds that it saves. */
const MAX_NEWTON_WEIGHTS = 768;
const MAX_WHOLE_WEIGHTS = 2048;

export function refuseLarge(features: number, outputs: number): void {
  if (features * outputs <= MAX_WEIGHTS) return;
  const size = outputs > 1 ? `${features} features for each of ${outputs} classes` : `${features} features`;
  throw new InputError(
    `${size} are more than the ${MAX_WEIGHTS} coefficients that logistic can fit; use fewer features`,
  );
}

/** How many steps L-BFGS remembers. */
export function memoryLength(weights: number): number {
  return Math.max(3, Math.min(30, Math.floor(REMEMBERED_WEIGHTS / weights)));
}

export function hasHessianEachRound(weights: number): boolean {
  return weights <= MAX_NEWTON_WEIGHTS;
}

export function hasWholeHessian(weights: number): boolean {
  return weights <= MAX_WHOLE_WEIGHTS;
}
