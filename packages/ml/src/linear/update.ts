import { InputError, done, next } from '#api';
import type { Metrics, Step, UpdateContext, UpdateFunction } from '#api';
import { addScaled, dot } from '../matrix.js';
import { acceptCensus } from '../table/census.js';
import { namesOf } from '../table/features.js';
import type { Shape } from '../table/features.js';
import { refuseOverflow } from '../table/moments.js';
import { compareFeatures } from '../table/saved-weights.js';
import { chooseBasis, solve, solveTransposed } from './basis.js';
import type { Basis } from './basis.js';
import { nameCollinear } from './collinear.js';
import { startingWeights } from './mapper.js';
import type { Answer, Request } from './mapper.js';
import type { Settings } from './params.js';
import { addPenalty } from './qr.js';
import type { LinearResult } from './result.js';

interface State {
  shape: Shape;
  rows: number;
  origin: Float64Array;
  /** For each column of the factor, the length of its error. */
  noise: Float64Array;
  basis?: Basis;
  /** The size of the last refinement. */
  lastChange: number;
}

type Round = UpdateContext<Request, State, Settings>;
type Outcome = Step<Request, LinearResult, State>;

/** A value is as exact as 15 printed digits, and the factor adds its own rounding to what centring leaves. */
const VALUE_NOISE = 1e-14;
const FACTOR_NOISE = 1e-13;

export class LinearUpdate implements UpdateFunction<Request, Answer, LinearResult, State, Settings> {
  initialize(): Outcome {
    return next({ phase: 'survey' });
  }

  update(answer: Answer, round: Round): Outcome {
    const { input } = round;
    if (input.phase === 'survey') return begin(answer, round);
    const metrics = metricsOf(answer, input.weights, round.params);
    if (input.phase === 'refine') return refine(answer.products!, input.weights, metrics, round);
    solveFactor(answer.factor!, input.weights, round);
    return proceed({ phase: 'refine', weights: input.weights }, metrics, round);
  }
}

function metricsOf({ errors, heldOut }: Answer, weights: Float64Array, { l2 }: Settings): Metrics {
  const loss = errors!.squares + (l2 && l2 * dot(weights.subarray(0, -1), weights));
  if (!Number.isFinite(loss)) throw new InputError('the labels are too large: their squares overflow; scale them down');
  if (!heldOut) return { loss };
  const validationLoss = heldOut.squares / heldOut.rows;
  return { loss, validationLoss, validationRmse: Math.sqrt(validationLoss) };
}

function begin(answer: Answer, round: Round): Outcome {
  const { params, logger } = round;
  const { shape, rows } = acceptCensus(answer.census, logger);
  const { means, scatter } = answer.moments!;
  refuseOverflow(answer.moments!, shape);
  if (params.init) compareFeatures(params.init.features, shape, logger);
  const weights = startingWeights(params, shape);
  const metrics = metricsOf(answer, weights, params);
  if (params.intercept) weights[shape.featureCount]! += answer.errors!.sum / rows;

  const origin = params.intercept ? means : new Float64Array(means.length);
  const noise = new Float64Array(means.length + 1);
  means.forEach((mean, j) => {
    const length = Math.sqrt(scatter[j]! + rows * mean * mean);
    noise[j + 1] = VALUE_NOISE * length + FACTOR_NOISE * (params.intercept ? Math.sqrt(scatter[j]!) : length);
  });
  const state = { shape, rows, origin, noise, lastChange: Infinity };
  return proceed({ phase: 'factorize', weights, origin }, metrics, { ...round, state });
}

/** Moves `weights` to the least-squares solution. */
function solveFactor(factor: Float64Array, weights: Float64Array, { state, params, logger }: Round): void {
  const penalized = addPenalty(factor, weights, params.l2);
  const { basis, dependences, target } = chooseBasis(penalized, params.intercept ? 0 : 1, state.noise);
  state.basis = basis;
  nameCollinear(dependences, basis, state.shape, logger);
  const step = solve(basis, target);
  // A saved model may have put weight on a column that is left out. The basis takes it over.
  for (const { column, shares } of dependences) {
    addScaled(step, weights[column - 1]!, shares);
    weights[weights.length - 1]! += weights[column - 1]! * state.origin[column - 1]!;
    weights[column - 1] = 0;
  }
  move(weights, step, state);
}

/** Solves for the error that rounding left, from residuals that are more exact than the factor. */
function refine(products: Float64Array, weights: Float64Array, metrics: Metrics, round: Round): Outcome {
  const { state, params } = round;
  const { origin } = state;
  const basis = state.basis!;
  const product = (j: number) => products[j]! + products[weights.length + j]!;
  const total = product(origin.length);
  const slopes = Float64Array.from(basis.columns, (column) =>
    column === 0 ? total : product(column - 1) - origin[column - 1]! * total - params.l2 * weights[column - 1]!,
  );
  const step = solve(basis, solveTransposed(basis, slopes));

  let [change, size] = [0, 0];
  basis.columns.forEach((column, i) => {
    if (column === 0) return;
    const length = Math.sqrt(dot(basis.triangle[i]!, basis.triangle[i]!));
    change = Math.max(change, Math.abs(step[i]!) * length);
    size = Math.max(size, Math.abs(weights[column - 1]!) * length);
  });
  // A change that no longer shrinks is rounding.
  const stuck = change > state.lastChange / 2;
  if (!stuck) move(weights, step, state);
  state.lastChange = change;
  if (stuck || change <= params.tol * size) return finish(weights, metrics, state);
  return proceed({ phase: 'refine', weights }, metrics, round);
}

/** `step` is in the basis, whose columns are centred. */
function move(weights: Float64Array, step: Float64Array, { basis, origin }: State): void {
  let shift = 0;
  basis!.columns.forEach((column, i) => {
    if (column > 0) weights[column - 1]! += step[i]!;
    shift += column > 0 ? -origin[column - 1]! * step[i]! : step[i]!;
  });
  weights[origin.length]! += shift;
}

function proceed(request: Request & { weights: Float64Array }, metrics: Metrics, round: Round): Outcome {
  const { state, params, logger } = round;
  if (round.round < params.maxRounds) return next(request, { state, metrics });
  logger.warn(`linear stopped at --max-rounds ${params.maxRounds} before it converged; raise the limit`);
  return finish(request.weights, metrics, state);
}

function finish(weights: Float64Array, metrics: Metrics, { rows, shape }: State): Outcome {
  const coefficients = Array.from(weights);
  const intercept = coefficients.pop()!;
  return done({ rows, features: namesOf(shape), coefficients, intercept }, { metrics });
}
