import { InputError } from '#api';

// The update function's state is one value, which is copied every round and may not exceed 1 GiB.
const MAX_WEIGHTS = 12_000_000;
const REMEMBERED_WEIGHTS = 6_000_000;

/** Beyond this many weights, a Hessian costs more than the rounds that it saves. */
const MAX_HESSIAN_WEIGHTS = 768;
const SAMPLE_PRODUCTS = 32_000_000;
const SAMPLE_ROWS_PER_WEIGHT = 16;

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

/** How many rows the Hessian is estimated from; 0 if the model is too large to have one. */
export function sampleSize(weights: number): number {
  if (weights > MAX_HESSIAN_WEIGHTS) return 0;
  return Math.max(SAMPLE_ROWS_PER_WEIGHT * weights, Math.min(20_000, SAMPLE_PRODUCTS / (weights * weights)));
}
