import { done, next } from '#api';
import type { Metrics, Step, UpdateContext, UpdateFunction } from '#api';
import { addScaled, dot, rowsOf } from '../matrix.js';
import { acceptCensus } from '../table/census.js';
import { namesOf } from '../table/features.js';
import type { Shape } from '../table/features.js';
import { refuseOverflow } from '../table/moments.js';
import { compareFeatures } from '../table/saved-weights.js';
import { sortClasses } from './classes.js';
import { descend, isProgress, remember, shortening } from './lbfgs.js';
import type { Pair } from './lbfgs.js';
import type { Fit } from './log-loss.js';
import type { Answer, Request, Trial } from './mapper.js';
import type { Settings } from './params.js';
import { cholesky, diagonal } from './preconditioner.js';
import type { Preconditioner } from './preconditioner.js';
import { outputCount } from './result.js';
import type { LogisticResult } from './result.js';
import { refuseLarge, sampleSize } from './size.js';
import { balance, initialWeights, penalize, priorWeights } from './weights.js';

interface State {
  shape: Shape;
  rows: number;
  variances: Float64Array;
  /** The last trial that made progress. The round's trial is one step from it. */
  best?: { weights: Float64Array; gradient: Float64Array; metrics: Metrics };
  pairs: Pair[];
  /** How many trials in a row have gone too far. */
  misses: number;
}

type Round = UpdateContext<Trial, State, Settings>;
type Outcome = Step<Request, LogisticResult, State>;

const MAX_MISSES = 25;
/** Below it, gradients are mostly rounding. */
const LEAST_TOL = 1e-13;
const MAX_FIRST_STRETCH = 3;
/** A log-loss so small proves that every row is classified right. */
const SEPARATED = 1e-4;
/** A step with so little promise is safe to take unseen. */
const SAFE_PROMISE = 1e-10;
const LEAST_CURVATURE = 1e-9;

export class LogisticUpdate implements UpdateFunction<Request, Answer, LogisticResult, State, Settings> {
  initialize(): Outcome {
    return next(null);
  }

  update(answer: Answer, round: UpdateContext<Request, State, Settings>): Outcome {
    return round.input ? judge(answer, round as Round) : begin(answer, round);
  }
}

function metricsOf(loss: number, heldOut: Fit | undefined): Metrics {
  if (!heldOut) return { loss };
  return { loss, validationLoss: heldOut.loss / heldOut.known, validationAccuracy: heldOut.correct / heldOut.rows };
}

function begin(answer: Answer, round: UpdateContext<Request, State, Settings>): Outcome {
  const { params, logger } = round;
  const { shape, rows } = acceptCensus(answer.census, logger);
  const [moments, counts] = [answer.moments!, answer.classes!];
  refuseOverflow(moments, shape);
  const classes = sortClasses(counts, rows, logger);
  refuseLarge(shape.featureCount, outputCount(classes.length));
  if (params.init) compareFeatures(params.init.features, shape, logger);

  const [origin, width] = [moments.means, shape.featureCount + 1];
  const weights = params.init
    ? initialWeights(params.init, classes, shape, origin)
    : priorWeights(classes, counts, width);
  const entropy = [...counts.values()].reduce((total, count) => total - count * Math.log(count / rows), 0);
  const loss = (answer.fit?.loss ?? entropy) + penalize(weights, width, params.l2);
  const variances = moments.scatter.map((scatter) => scatter / rows);
  const share = sampleSize(weights.length) / rows;
  const sampling = share > 0 ? { share, precisions: variances.map((variance) => variance && 1 / variance) } : undefined;
  const state = { shape, rows, variances, pairs: [], misses: 0 };
  const input = { classes, origin, weights, sampling };
  return propose(weights, weights, metricsOf(loss, answer.heldOut), { ...round, input, state });
}

function judge({ fit, heldOut, hessian }: Answer, round: Round): Outcome {
  const { state, params } = round;
  const { weights } = round.input;
  const { best, variances } = state;
  const width = variances.length + 1;
  const gradient = fit!.gradient!;
  const loss = fit!.loss + penalize(weights, width, params.l2, gradient);
  const step = best && addScaled(weights.slice(), -1, best.weights);
  if (best && step) {
    const from = { loss: best.metrics.loss!, slope: dot(best.gradient, step) };
    const to = { loss, slope: dot(gradient, step) };
    if (!isProgress(from, to)) {
      if (++state.misses > MAX_MISSES) return finish(best.weights, best.metrics, round, STALLED);
      return propose(addScaled(best.weights.slice(), shortening(from, to), step), best.weights, best.metrics, round);
    }
  }

  const guess = guessHessian(fit!, hessian, variances, params.l2);
  const metrics = metricsOf(loss, heldOut);
  if (best && step) state.pairs = remember(state.pairs, step, addScaled(gradient.slice(), -1, best.gradient), guess);
  Object.assign(state, { best: { weights, gradient, metrics }, misses: 0 });
  if (params.l2 === 0 && loss < SEPARATED) return finish(weights, metrics, round, SEPARABLE);

  const direction = balance(descend(gradient, state.pairs, guess), width);
  const slope = Math.abs(dot(gradient, direction));
  const promise = slope / (2 * loss);
  const isFirst = hessian && !best && !params.init;
  // No step can gain more than the whole loss. One that promises to has met a stretch where the loss is straight.
  const length = Math.min(isFirst ? firstStretch(slope, round) : 1, 1 / promise);
  const ahead = addScaled(weights.slice(), length, direction);
  const tol = Math.max(params.tol, LEAST_TOL);
  if (promise <= tol * tol) return finish(hessian && promise < SAFE_PROMISE ? ahead : weights, metrics, round);
  return propose(ahead, weights, metrics, round);
}

/**
 * Newton's step from the prior is a least-squares fit of the labels, and falls short. Discriminant analysis, which is
 * close to the answer, is the same fit divided by 1 - R².
 */
function firstStretch(slope: number, { state, input }: Round): number {
  const explained = slope / (state.rows * (input.classes.length - 1));
  return 1 / Math.max(1 - explained, 1 / MAX_FIRST_STRETCH);
}

const STALLED = 'logistic stopped before it converged, because no step lowers the loss any more; raise --tol or --l2';
const SEPARABLE =
  'logistic stopped before it converged: the classes can be told apart without error, so with --l2 0 the ' +
  'coefficients would grow for ever; set --l2 above 0';

function guessHessian(
  fit: Fit,
  hessian: Float64Array | undefined,
  variances: Float64Array,
  l2: number,
): Preconditioner {
  if (!hessian) return diagonal(fit.curvature, variances, l2);
  const width = variances.length + 1;
  const scale = (a: number) => Math.max(fit.curvature[Math.floor(a / width)]!, LEAST_CURVATURE * fit.loss);
  const floor = fit.gradient!.map((_, a) => LEAST_CURVATURE * scale(a) * (variances[a % width] ?? 1));
  return cholesky(hessian, floor, width, l2);
}

/** Tries `weights`, or settles for `fallback` if the rounds are used up. */
function propose(weights: Float64Array, fallback: Float64Array, metrics: Metrics, round: Round): Outcome {
  const { maxRounds } = round.params;
  if (round.round < maxRounds) return next({ ...round.input, weights }, { state: round.state, metrics });
  return finish(
    fallback,
    metrics,
    round,
    `logistic stopped at --max-rounds ${maxRounds} before it converged; raise the limit`,
  );
}

function finish(weights: Float64Array, metrics: Metrics, { state, input, logger }: Round, warning?: string): Outcome {
  if (warning) logger.warn(warning);
  const { classes, origin } = input;
  const outputs = rowsOf(weights, origin.length + 1);
  const coefficients = outputs.map((row) => Array.from(row.subarray(0, -1)));
  const intercept = outputs.map((row) => row.at(-1)! - dot(origin, row));
  return done({ rows: state.rows, features: namesOf(state.shape), classes, coefficients, intercept }, { metrics });
}
