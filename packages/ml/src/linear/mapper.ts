import { InputError } from '#api';
import { sampleCurvature } from '../curvature/sample.js';
import type { Curvature, Probe } from '../curvature/sample.js';
import type { Measure } from '../metrics/index.js';
import type { Design, Designs, SparseDesign } from '../table/design.js';
import { measureHeldOut, scoresOf } from '../table/held-out.js';
import type { Layout } from '../table/layout.js';
import { TableMapper } from '../table/mapper.js';
import { momentsOf } from '../table/moments.js';
import type { Moments } from '../table/moments.js';
import { savedWeights } from '../table/saved-weights.js';
import { multiply } from './gradients.js';
import { columnProducts } from './normal.js';
import type { Settings } from './params.js';
import { factorize } from './qr.js';
import { errorsOf, residualValues, residualsOf } from './residuals.js';
import type { Errors } from './residuals.js';

/** `weights` are the coefficients, then the intercept. That is the score at `origin`, if the request has one. */
export type Request = { weights: Float64Array; origin?: Float64Array } & (
  | { phase: 'factorize'; center: Float64Array }
  | { phase: 'multiply' }
  | { phase: 'refine' }
  | { phase: 'gauge'; origin: Float64Array; probe: Probe }
  | { phase: 'search'; origin: Float64Array; direction: Float64Array }
);

export interface Answer {
  moments?: Moments;
  errors?: Errors;
  measure?: Measure | undefined;
  factor?: Float64Array;
  /** Sums in twice the working precision. */
  exact?: Float64Array;
  curvature?: Curvature;
  product?: Float64Array;
}

/** The update function's state holds a few vectors of this length, and may not exceed 1 GiB. */
const MAX_FEATURES = 12_000_000;

export function startingWeights({ init, intercept }: Settings, layout: Layout): Float64Array {
  if (!init) return new Float64Array(layout.dims + 1);
  const weights = savedWeights(init, [init.coefficients], [init.intercept], layout);
  return intercept ? weights : weights.fill(0, -1);
}

export class LinearMapper extends TableMapper<Request, Answer, Settings> {
  protected readonly labels = 'numbers';

  protected survey({ training, validation }: Designs, layout: Layout, params: Settings): Answer {
    if (layout.dims > MAX_FEATURES)
      throw new InputError(`the data has ${layout.dims} features, and linear takes at most ${MAX_FEATURES}; use fewer`);
    const weights = startingWeights(params, layout);
    const measure = measureHeldOut(validation, { weights });
    if (!training) return { measure };
    return { measure, errors: errorsOf(training, residualValues(training, weights)), moments: momentsOf(training) };
  }

  protected pass(request: Request, { training, validation }: Designs): Answer {
    return { measure: measureHeldOut(validation, request), ...(training && fit(request, training)) };
  }
}

function fit(request: Request, design: Design): Answer {
  const { weights } = request;
  if (request.phase === 'refine') {
    const { values, products } = residualsOf(design, weights);
    return { errors: errorsOf(design, values), exact: products };
  }
  const residuals = request.origin
    ? scoresOf(design, request).map((score, i) => design.labels![i]! - score)
    : residualValues(design, weights);
  const errors = errorsOf(design, residuals);
  switch (request.phase) {
    case 'factorize':
      return { errors, factor: factorize(design, request.center, residuals) };
    case 'multiply':
      return { errors, exact: columnProducts(design as SparseDesign, residuals) };
    case 'gauge': {
      const bends = design.weights ?? new Float64Array(design.rows).fill(1);
      const curvature = sampleCurvature(design, request.origin, request.probe, bends);
      return { errors, curvature, product: multiply(design, request.origin, weights, design.labels) };
    }
    case 'search':
      return { errors, product: multiply(design, request.origin, request.direction) };
  }
}
