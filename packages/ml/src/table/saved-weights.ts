import { InputError } from '#api';
import type { Logger } from '#api';
import type { Preparation } from '#predict';
import { listNames, positionsIn } from './features.js';
import type { Layout } from './layout.js';

interface Saved {
  readonly features: readonly string[];
  readonly preparation?: Preparation | undefined;
}

/** Where a saved model has one of our features, and that its value there is `stretch` times ours plus `shift`. */
export interface Match {
  position: number;
  stretch: number;
  shift: number;
}

/** One for each of our features. The model may have been standardized on other rows, or not at all. */
export function matchFeatures({ features, preparation }: Saved, layout: Layout): Match[] {
  const ours = layout.scaling();
  return positionsIn(features, layout.names()).map((position, j) => {
    const scale = preparation?.scales?.[position] ?? 1;
    const shift = ((ours?.centers[j] ?? 0) - (preparation?.centers?.[position] ?? 0)) / scale;
    return { position, stretch: (ours?.scales[j] ?? 1) / scale, shift };
  });
}

/** A saved model's coefficients and intercepts, as `Blocks` takes them for this layout. A new feature gets 0. */
export function savedWeights(
  saved: Saved,
  coefficients: readonly (readonly number[])[],
  intercepts: readonly number[],
  layout: Layout,
): Float64Array {
  if (coefficients.length !== intercepts.length || coefficients.some((row) => row.length !== saved.features.length)) {
    throw new InputError('the model to start from needs a coefficient for each feature, and an intercept for each row');
  }
  const matches = matchFeatures(saved, layout);
  const width = layout.dims + 1;
  const weights = new Float64Array(coefficients.length * width);
  coefficients.forEach((row, k) => {
    let intercept = intercepts[k]!;
    matches.forEach(({ position, stretch, shift }, j) => {
      weights[k * width + j] = (row[position] ?? 0) * stretch;
      intercept += (row[position] ?? 0) * shift;
    });
    weights[k * width + width - 1] = intercept;
  });
  return weights;
}

/** The minimum does not depend on the start, so only a model that is plainly the wrong one is refused. */
export function compareFeatures({ features }: Saved, layout: Layout, logger: Logger): void {
  const names = layout.names();
  const positions = positionsIn(names, features);
  const lacking = features.filter((_, j) => positions[j] === -1);
  if (lacking.length === features.length) {
    throw new InputError(
      `--init: the model has the features ${listNames(features)}, but the data has ${listNames(names)}`,
    );
  }
  if (lacking.length > 0) logger.warn(`--init: the data lacks the model's ${listNames(lacking)}`);
}
