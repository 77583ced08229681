import { InputError } from '#api';
import type { MapContext, MapFunction } from '#api';
import { scratchBytes } from '../blocks/dense.js';
import { censusOf } from '../table/census.js';
import type { Census } from '../table/census.js';
import { denseOf } from '../table/dense.js';
import type { Shape } from '../table/features.js';
import { momentsOf } from '../table/moments.js';
import type { Moments } from '../table/moments.js';
import { tablesOf } from '../table/partition.js';
import { savedWeights } from '../table/saved-weights.js';
import type { Settings } from './params.js';
import { factorize } from './qr.js';
import { errorsOf, residualValues, residualsOf } from './residuals.js';
import type { Errors } from './residuals.js';

/** `weights` are the coefficients, then the intercept. */
export type Request =
  | { phase: 'survey' }
  | { phase: 'factorize'; weights: Float64Array; origin: Float64Array }
  | { phase: 'refine'; weights: Float64Array };

export interface Answer {
  census?: Census | undefined;
  moments?: Moments | undefined;
  errors?: Errors;
  heldOut?: Errors | undefined;
  factor?: Float64Array;
  products?: Float64Array;
}

/** Every partition sends a square matrix of this side. */
const MAX_FEATURES = 4096;

export function refuseWide({ featureCount }: Shape): void {
  if (featureCount <= MAX_FEATURES) return;
  throw new InputError(`the data has ${featureCount} features, and linear takes at most ${MAX_FEATURES}; use fewer`);
}

export function startingWeights({ init, intercept }: Settings, shape: Shape): Float64Array {
  if (!init) return new Float64Array(shape.featureCount + 1);
  return savedWeights(init.features, [init.coefficients], [intercept ? init.intercept : 0], shape);
}

export class LinearMapper implements MapFunction<Request, Answer, unknown, Settings> {
  map(request: Request, context: MapContext<unknown, Settings>): Answer {
    const tables = tablesOf(context, 'numbers');
    const census = request.phase === 'survey' ? censusOf(tables) : undefined;
    if (census) refuseWide(census.shape);
    const [training, validation] = [tables.training, tables.validation].map((table) =>
      table?.rows ? denseOf(table, scratchBytes(table.schema.featureCount)) : undefined,
    );
    if (!training && !validation) return { census };
    const weights = request.phase === 'survey' ? startingWeights(context.params, census!.shape) : request.weights;
    const heldOut = validation && errorsOf(residualValues(validation, weights));
    if (!training) return { census, heldOut };

    if (request.phase === 'refine') {
      const { values, products } = residualsOf(training, weights);
      return { heldOut, errors: errorsOf(values), products };
    }
    const residuals = residualValues(training, weights);
    const errors = errorsOf(residuals);
    if (request.phase === 'survey') return { heldOut, errors, census, moments: momentsOf(training) };
    return { heldOut, errors, factor: factorize(training, request.origin, residuals) };
  }
}
