import { InputError } from '#api';
import type { Logger } from '#api';
import { listNames, namesOf, positionsIn } from './features.js';
import type { Shape } from './features.js';

/** A saved model's coefficients and intercepts, as `Blocks` takes them for data of this shape. A new feature gets 0. */
export function savedWeights(
  features: readonly string[],
  coefficients: readonly (readonly number[])[],
  intercepts: readonly number[],
  shape: Shape,
): Float64Array {
  if (coefficients.length !== intercepts.length || coefficients.some((row) => row.length !== features.length)) {
    throw new InputError('the model to start from needs a coefficient for each feature, and an intercept for each row');
  }
  const positions = positionsIn(features, namesOf(shape));
  const width = positions.length + 1;
  const weights = new Float64Array(coefficients.length * width);
  coefficients.forEach((row, k) => {
    positions.forEach((position, j) => (weights[k * width + j] = row[position] ?? 0));
    weights[k * width + width - 1] = intercepts[k]!;
  });
  return weights;
}

/** The minimum does not depend on the start, so only a model that is plainly the wrong one is refused. */
export function compareFeatures(saved: readonly string[], shape: Shape, logger: Logger): void {
  const names = namesOf(shape);
  const positions = positionsIn(names, saved);
  const lacking = saved.filter((_, j) => positions[j] === -1);
  if (lacking.length === saved.length) {
    throw new InputError(
      `--init: the model has the features ${listNames(saved)}, but the data has ${listNames(names)}`,
    );
  }
  if (lacking.length > 0) logger.warn(`--init: the data lacks the model's ${listNames(lacking)}`);
}
