import { done, next } from '#api';
import type { Metrics, Step } from '#api';
import { outputCount } from '#predict/probabilities.js';
import { addScaled, dot, rowsOf, stack } from '../matrix.js';
import { validationMetrics, verdictOf } from '../metrics/index.js';
import { listNames } from '../table/features.js';
import type { Label } from '../table/features.js';
import type { LinearModel } from '../table/held-out.js';
import { refuseOverflow } from '../table/moments.js';
import { compareFeatures } from '../table/saved-weights.js';
import { TableUpdate } from '../table/update.js';
import type { Fitted, TableRound } from '../table/update.js';
import { sortClasses } from './classes.js';
import { chooseGauge, guessOf, isTooSlow, probeOf } from './guess.js';
import type { Gauge, Guess } from './guess.js';
import { descend, isProgress, remember, shortening } from './lbfgs.js';
import type { Pair } from './lbfgs.js';
import type { Answer, Trial } from './mapper.js';
import type { Settings } from './params.js';
import type { LogisticResult } from './result.js';
import { LEVEL, oneSidedFeatures, showsSeparation } from './separation.js';
import { hasHessianEachRound, refuseLarge } from './size.js';
import { balance, initialWeights, penalize, priorWeights } from './weights.js';

interface State {
  /** The rows' summed weight. */
  weight: number;
  variances: Float64Array;
  gauge: Gauge;
  /** The last trial that made progress. The round's trial is one step from it. */
  best?: { weights: Float64Array; gradient: Float64Array; metrics: Metrics };
  /** From the last Hessian, where not every round has one. */
  guess?: Guess;
  /** The losses since then. */
  losses: number[];
  pairs: Pair[];
  /** The share of the loss that the last step promised to gain. */
  promise?: number;
  /** How many trials in a row have gone too far. */
  misses: number;
  /** What can be told apart without error, once it is known that the loss has no minimum. */
  separable?: string | undefined;
}

type Round = TableRound<Trial, State, Settings>;
type Outcome = Step<Trial, Fitted<LogisticResult>, State>;

const MAX_MISSES = 25;
/** Below it, gradients are mostly rounding. */
const LEAST_TOL = 1e-13;
const MAX_FIRST_STRETCH = 3;
/** A log-loss so small, for rows that weigh 1, is as good as none. */
const SEPARATED = 1e-4;
/** A step with so little promise is safe to take unseen. */
const SAFE_PROMISE = 1e-10;
/** A step that gains under this share of the loss hardly changes the Hessian. */
const NEAR = 1e-3;
/** While each step promises under this share of what the last one did, a new sample would save no round. */
const BRISK = 1e-2;

const STALLED = 'logistic stopped before it converged, because no step lowers the loss any more; raise --tol or --l2';
const noMinimum = (what: string) =>
  `logistic stopped before it converged: ${what} can be told apart without error, so with --l2 0 no minimum exists, ` +
  'and the coefficients would grow for ever; set --l2 above 0';

export class LogisticUpdate extends TableUpdate<Trial, Answer, LogisticResult, State, Settings> {
  protected begin(answer: Answer, round: TableRound<undefined, undefined, Settings>): Outcome {
    const { params, logger, layout } = round;
    const [moments, counts] = [answer.moments!, answer.classes!];
    const { weight, means: origin } = moments;
    refuseOverflow(moments, () => layout().names());
    const classes = sortClasses(counts, round.rows, logger);
    const [outputs, width] = [outputCount(classes.length), origin.length + 1];
    refuseLarge(origin.length, outputs);
    if (params.init) compareFeatures(params.init, layout(), logger);

    const weights = params.init
      ? initialWeights(params.init, classes, layout(), origin)
      : priorWeights(classes, counts, width);
    const entropy = [...counts.values()].reduce((total, count) => total - count * Math.log(count / weight), 0);
    const loss = (answer.fit?.loss ?? entropy) + penalize(weights, width, params.l2);
    const [variances, gauge] = [moments.scatter.map((scatter) => scatter / weight), chooseGauge(moments, outputs)];
    const probe = hasHessianEachRound(weights.length) ? probeOf(gauge, variances) : undefined;
    const state = { weight, variances, gauge, losses: [], pairs: [], misses: 0 };
    const input = { classes, origin, weights, probe, withPresence: params.l2 === 0 };
    return propose(weights, weights, metricsOf(loss, answer, params.init?.classes), { ...round, input, state });
  }

  protected advance(answer: Answer, round: Round): Outcome {
    const { state, params, input } = round;
    const { best } = state;
    const gradient = answer.fit!.gradient!;
    const loss = answer.fit!.loss + penalize(input.weights, input.origin.length + 1, params.l2, gradient);
    if (best) {
      const step = addScaled(input.weights.slice(), -1, best.weights);
      const from = { loss: best.metrics.loss!, slope: dot(best.gradient, step) };
      const to = { loss, slope: dot(gradient, step) };
      if (!isProgress(from, to)) {
        if (++state.misses > MAX_MISSES) return finish(best.weights, best.metrics, round, STALLED);
        return propose(addScaled(best.weights.slice(), shortening(from, to), step), best.weights, best.metrics, round);
      }
    }
    return accept(answer, loss, round);
  }

  protected override modelOf({ classes, coefficients, intercept }: Fitted<LogisticResult>): LinearModel {
    return { classes, weights: stack(coefficients.map((row, k) => [...row, intercept[k]!])) };
  }
}

function metricsOf(loss: number, { measure }: Answer, classes: readonly Label[] | undefined): Metrics {
  return { loss, ...(measure && validationMetrics(verdictOf(measure, classes))) };
}

/** Takes the round's trial as the best so far, and steps on from it. */
function accept(answer: Answer, loss: number, round: Round): Outcome {
  const { state, params, input } = round;
  const [{ weights }, { best, variances, gauge }, { hessian }] = [input, state, answer];
  const fit = answer.fit!;
  const gradient = fit.gradient!;
  const isNewton = hasHessianEachRound(weights.length);
  const guess = (!hessian && state.guess) || guessOf(hessian, fit, gauge, variances, params.l2);
  if (hessian && !isNewton) Object.assign(state, { guess, losses: [] });
  // While the curvature changes from point to point, a fresh Hessian knows more than the past steps do. Near the minimum
  // they make up for what a sample has missed.
  const isKnown = isNewton && hessian && best && (gauge.share === 1 || best.metrics.loss! - loss > NEAR * loss);
  if (best && !isKnown) {
    const [step, change] = [
      addScaled(weights.slice(), -1, best.weights),
      addScaled(gradient.slice(), -1, best.gradient),
    ];
    state.pairs = remember(hessian && !isNewton ? [] : state.pairs, step, change);
  } else state.pairs = [];
  const metrics = metricsOf(loss, answer, input.classes);
  Object.assign(state, { best: { weights, gradient, metrics }, misses: 0 });
  if (params.l2 === 0) state.separable = separableIn(answer, round) ?? state.separable;
  input.withPresence = false;
  if (state.separable && loss < (SEPARATED * state.weight) / fit.known) return finish(weights, metrics, round);

  const direction = balance(descend(gradient, state.pairs, guess, isNewton), variances.length + 1);
  const slope = Math.abs(dot(gradient, direction));
  const promise = slope / (2 * loss);
  const isFirst = hessian && !best && !params.init;
  // No step can gain more than the whole loss. One that promises to has met a stretch where the loss is straight.
  const length = Math.min(isFirst ? firstStretch(slope, round) : 1, 1 / promise);
  const ahead = addScaled(weights.slice(), length, direction);
  const tol = Math.max(params.tol, LEAST_TOL);
  if (promise <= tol * tol) return finish(isNewton && promise < SAFE_PROMISE ? ahead : weights, metrics, round);

  if (params.l2 === 0 && !state.separable && promise < LEVEL) input.anchor ??= weights;
  if (isNewton) {
    const isGoodEnough = gauge.share < 1 && promise < Math.min(NEAR, BRISK * (state.promise ?? 0));
    Object.assign(state, { promise, guess: isGoodEnough ? guess : undefined });
    input.probe = isGoodEnough ? undefined : probeOf(gauge, variances);
  } else {
    state.losses.push(loss);
    const isSlow = isTooSlow(state.losses, tol * tol * loss, gauge);
    // With no minimum to reach, one Hessian is all that is worth spending.
    if (isSlow && state.separable && state.guess) return finish(weights, metrics, round);
    input.probe = isSlow ? probeOf(gauge, variances) : undefined;
  }
  return propose(ahead, weights, metrics, round);
}

function separableIn({ fit, drift, presence }: Answer, { input, layout }: Round): string | undefined {
  if (fit!.correct === fit!.known) return 'the classes';
  if (drift && showsSeparation(drift)) return 'some classes or rows';
  const features = presence ? oneSidedFeatures(presence, input.classes.length) : [];
  if (features.length === 0) return undefined;
  const names = layout().names();
  return `some classes or rows, such as those that have ${listNames(features.map((j) => names[j]!))},`;
}

/**
 * Newton's step from the prior is a least-squares fit of the labels, and falls short. Discriminant analysis, which is
 * close to the answer, is the same fit divided by 1 - R².
 */
function firstStretch(slope: number, { state, input }: Round): number {
  const explained = slope / (state.weight * (input.classes.length - 1));
  return 1 / Math.max(1 - explained, 1 / MAX_FIRST_STRETCH);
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

function finish(weights: Float64Array, metrics: Metrics, { state, input, logger }: Round, reason?: string): Outcome {
  const warning = state.separable ? noMinimum(state.separable) : reason;
  if (warning) logger.warn(warning);
  const { classes, origin } = input;
  const outputs = rowsOf(weights, origin.length + 1);
  const coefficients = outputs.map((row) => Array.from(row.subarray(0, -1)));
  const intercept = outputs.map((row) => row.at(-1)! - dot(origin, row));
  return done({ classes, coefficients, intercept }, { metrics });
}
