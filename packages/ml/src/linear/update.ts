import { InputError, done, next } from '#api';
import type { Metrics, Step } from '#api';
import { dot } from '../matrix.js';
import { validationMetrics, verdictOf } from '../metrics/index.js';
import { isFasterDense } from '../table/design.js';
import type { LinearModel } from '../table/held-out.js';
import { entriesPerRow, refuseOverflow } from '../table/moments.js';
import { compareFeatures } from '../table/saved-weights.js';
import { TableUpdate } from '../table/update.js';
import type { Fitted, TableRound } from '../table/update.js';
import { probeOf, sizeOf, startSearch, stepSearch } from './gradients.js';
import type { Search } from './gradients.js';
import { startingWeights } from './mapper.js';
import type { Answer, Request } from './mapper.js';
import { factorProducts } from './normal.js';
import type { Settings } from './params.js';
import { addPenalty } from './qr.js';
import { refine, solveFactor, startRefinement } from './refinement.js';
import type { Refinement } from './refinement.js';
import type { LinearResult } from './result.js';

interface State {
  refinement?: Refinement;
  search?: Search;
}

type Round = TableRound<Request, State, Settings>;
type Outcome = Step<Request, Fitted<LinearResult>, State>;

/** Every partition sends a square matrix of this side. */
const MAX_FACTOR_FEATURES = 4096;
const [FACTOR_ROUNDS, SEARCH_ROUNDS] = [20, 1000];
/** Below it, the slopes of a search are mostly rounding. */
const LEAST_SEARCH_TOL = 1e-11;

export class LinearUpdate extends TableUpdate<Request, Answer, LinearResult, State, Settings> {
  protected begin(answer: Answer, round: TableRound<undefined, undefined, Settings>): Outcome {
    const { params, logger } = round;
    const [moments, layout] = [answer.moments!, round.layout()];
    const { dims } = layout;
    refuseOverflow(moments, () => layout.names());
    if (params.init) compareFeatures(params.init, layout, logger);
    const weights = startingWeights(params, layout);
    const metrics = metricsOf(answer, weights, params);
    if (params.intercept) weights[dims]! += answer.errors!.sum / moments.weight;

    const origin = params.intercept ? moments.means : new Float64Array(dims);
    if (dims > MAX_FACTOR_FEATURES) {
      weights[dims]! += dot(origin, weights);
      return proceed({ phase: 'gauge', weights, origin, probe: probeOf(moments) }, metrics, { ...round, state: {} });
    }
    const request: Request = isFasterDense(entriesPerRow(moments), dims)
      ? { phase: 'factorize', weights, center: origin }
      : { phase: 'multiply', weights };
    return proceed(request, metrics, { ...round, state: { refinement: startRefinement(moments, origin, params) } });
  }

  protected advance(answer: Answer, round: Round): Outcome {
    const { input, state, params } = round;
    const { weights } = input;
    const metrics = metricsOf(answer, weights, params);
    switch (input.phase) {
      case 'factorize':
      case 'multiply': {
        const factor = answer.factor
          ? addPenalty(answer.factor, weights, params.l2)
          : factorProducts(answer.exact!, state.refinement!.origin, weights, params.l2);
        solveFactor(state.refinement!, factor, weights, round);
        return proceed({ phase: 'refine', weights }, metrics, round);
      }
      case 'refine':
        return refine(state.refinement!, answer.exact!, weights, params)
          ? finish(input, metrics)
          : proceed(input, metrics, round);
      case 'gauge': {
        const measured = { curvature: answer.curvature!, product: answer.product! };
        const { search, direction } = startSearch(measured, input.probe, weights, answer.errors!.weight, params);
        state.search = search;
        if (isFound(metrics, round)) return finish(input, metrics);
        return proceed({ phase: 'search', weights, origin: input.origin, direction }, metrics, round);
      }
      case 'search': {
        if (isFound(metrics, round)) return finish(input, metrics);
        const direction = stepSearch(state.search!, weights, input.direction, answer.product!, params);
        return proceed({ ...input, direction }, metrics, round);
      }
    }
  }

  protected override modelOf({ coefficients, intercept }: Fitted<LinearResult>): LinearModel {
    return { weights: Float64Array.from([...coefficients, intercept]) };
  }
}

function metricsOf({ errors, measure }: Answer, weights: Float64Array, { l2 }: Settings): Metrics {
  const loss = errors!.squares + (l2 && l2 * dot(weights.subarray(0, -1), weights));
  if (!Number.isFinite(loss)) throw new InputError('the labels are too large: their squares overflow; scale them down');
  return { loss, ...(measure && validationMetrics(verdictOf(measure))) };
}

/** Whether the search has converged at the weights that this round measured. */
function isFound({ loss }: Metrics, { state: { search }, input, params }: Round): boolean {
  const tol = Math.max(params.tol, LEAST_SEARCH_TOL);
  return search!.promise <= tol * tol * (loss! + sizeOf(search!, input.weights));
}

function proceed(request: Request, metrics: Metrics, { round, state, params, logger }: Omit<Round, 'input'>): Outcome {
  const limit = params.maxRounds ?? (state.refinement ? FACTOR_ROUNDS : SEARCH_ROUNDS);
  if (round < limit) return next(request, { state, metrics });
  logger.warn(`linear stopped at --max-rounds ${limit} before it converged; raise the limit`);
  return finish(request, metrics);
}

function finish({ weights, origin }: Request, metrics: Metrics): Outcome {
  const coefficients = Array.from(weights);
  const intercept = coefficients.pop()! - (origin ? dot(origin, weights) : 0);
  return done({ coefficients, intercept }, { metrics });
}
