import { InputError, done, next } from '#api';
import type { Metrics, Step, UpdateContext, UpdateFunction } from '#api';
import { rowsOf, squaredDistance, stack } from '../matrix.js';
import { acceptCensus } from '../table/census.js';
import { namesOf } from '../table/features.js';
import type { Assignment } from './assign.js';
import { emptyClusters, meanVariance, means } from './lloyd.js';
import type { Answer, Request } from './mapper.js';
import type { Settings } from './params.js';
import { savedCenters } from './saved-centers.js';
import { DRAWS, chooseCenters, drawSize, withoutRepeats } from './seeding.js';

export interface KMeansResult {
  rows: number;
  features: string[];
  centers: number[][];
  /** How many rows are nearest to each centre. */
  sizes: number[];
  /** The sum of every row's squared distance from its nearest centre. */
  inertia: number;
}

/** What the round in flight is for. `rounds` counts those of its kind that this start has finished. */
type Phase =
  | { name: 'census' }
  | { name: 'draw'; rounds: number }
  | { name: 'weigh' }
  | { name: 'lloyd'; rounds: number; settled: boolean }
  | { name: 'refill'; rounds: number; empty: number[] };

interface State {
  phase: Phase;
  rows: number;
  features: string[];
  /** From 1. */
  start: number;
  best?: { centers: Float64Array; sizes: Float64Array; inertia: number; converged: boolean; metrics: Metrics };
}

type Round = UpdateContext<Request, State, Settings>;
type Outcome = Step<Request, KMeansResult, State>;

const NO_CENTERS = new Float64Array(0);

export class KMeansUpdate implements UpdateFunction<Request, Answer, KMeansResult, State, Settings> {
  initialize(): Outcome {
    const state: State = { phase: { name: 'census' }, rows: 0, features: [], start: 1 };
    return next({ centers: NO_CENTERS, draw: 0 }, { state });
  }

  update({ census, drawn, assignment, heldOut }: Answer, round: Round): Outcome {
    const { state, params } = round;
    const { phase } = state;
    if (assignment && !(Number.isFinite(assignment.inertia) && assignment.sums.every(Number.isFinite))) {
      throw new InputError('the values are too large: their squared distances overflow; scale the columns down');
    }
    switch (phase.name) {
      case 'census':
        return begin(census, round);
      case 'draw':
        return addCandidates(drawn!.points, phase.rounds + 1, round);
      case 'weigh':
        return lloydRound(chooseCenters(assignment!, params.k, state.features.length, round.random), 0, round);
      case 'lloyd':
        return moveCenters(assignment!, heldOut, phase.rounds + 1, phase.settled, round);
      case 'refill':
        return refill(drawn!.points, phase, round);
    }
  }
}

function ask(request: Request, phase: Phase, { state }: Round, metrics?: Metrics): Outcome {
  return next(request, { state: { ...state, phase }, metrics });
}

function lloydRound(centers: Float64Array, rounds: number, round: Round): Outcome {
  return ask({ centers, draw: 0 }, { name: 'lloyd', rounds, settled: false }, round);
}

function newStart(round: Round, metrics?: Metrics): Outcome {
  return ask({ centers: NO_CENTERS, draw: drawSize(round.params.k) }, { name: 'draw', rounds: 0 }, round, metrics);
}

function begin(census: Answer['census'], round: Round): Outcome {
  const { k } = round.params;
  const { rows, shape } = acceptCensus(census, round.logger);
  const features = namesOf(shape);
  if (k > rows)
    throw new InputError(`--k is ${k}, but the data has only ${rows} ${rows === 1 ? 'row' : 'rows'}; lower it`);
  Object.assign(round.state, { rows, features });
  const centers = savedCenters(round.params, features);
  return centers ? lloydRound(centers, 0, round) : newStart(round);
}

function addCandidates(drawn: Float64Array, rounds: number, round: Round): Outcome {
  const { k } = round.params;
  const dims = round.state.features.length;
  const candidates = withoutRepeats([...rowsOf(round.input.centers, dims), ...rowsOf(drawn, dims)]);
  // A row that equals a candidate is never drawn, so an empty draw means that there is no other.
  if (drawn.length === 0 && candidates.length < k) throw tooFewDistinct(k, candidates.length);
  const [centers, metrics] = [stack(candidates), { candidates: candidates.length }];
  const enough = drawn.length === 0 || (rounds >= DRAWS && candidates.length >= k);
  if (enough) return ask({ centers, draw: 0 }, { name: 'weigh' }, round, metrics);
  return ask({ centers, draw: drawSize(k) }, { name: 'draw', rounds }, round, metrics);
}

function moveCenters(
  assignment: Assignment,
  heldOut: Answer['heldOut'],
  rounds: number,
  wasSettled: boolean,
  round: Round,
): Outcome {
  const { params, state, input } = round;
  const { sizes, inertia } = assignment;
  const metrics: Metrics = {
    loss: inertia,
    inertia,
    ...(heldOut && { validationLoss: heldOut.inertia / heldOut.rows, validationInertia: heldOut.inertia }),
    ...(params.restarts > 1 && { start: state.start }),
  };
  const centers = means(assignment, input.centers, state.features.length);
  const empty = emptyClusters(sizes);
  const shift = squaredDistance(centers, input.centers);
  const settled = shift <= params.tol * meanVariance(assignment, input.centers, centers);
  const converged = empty.length === 0 && (wasSettled || settled);

  // A start ends on the centres that this round measured, so a last small move gets a round of its own.
  if (rounds >= params.maxRounds || (converged && (wasSettled || shift === 0))) {
    if (!state.best || inertia < state.best.inertia)
      state.best = { centers: input.centers, sizes, inertia, converged, metrics };
    return state.start++ < params.restarts ? newStart(round, metrics) : finish(round);
  }
  if (empty.length > 0) return ask({ centers, draw: empty.length }, { name: 'refill', rounds, empty }, round, metrics);
  return ask({ centers, draw: 0 }, { name: 'lloyd', rounds, settled }, round, metrics);
}

/** Moves the centres of empty clusters to rows far from every centre. */
function refill(drawn: Float64Array, { empty, rounds }: { empty: number[]; rounds: number }, round: Round): Outcome {
  const { centers } = round.input;
  const dims = round.state.features.length;
  if (drawn.length === 0) throw tooFewDistinct(round.params.k, round.params.k - empty.length);
  rowsOf(drawn, dims).forEach((row, i) => centers.set(row, empty[i]! * dims));
  return lloydRound(centers, rounds, round);
}

/** The last round's metrics are the winning start's, since they are read as the model's. */
function finish({ state, params, logger }: Round): Outcome {
  const { rows, features } = state;
  const { centers, sizes, inertia, converged, metrics } = state.best!;
  if (!converged)
    logger.warn(`k-means stopped at --max-rounds ${params.maxRounds} before it converged; raise the limit`);
  const table = rowsOf(centers, features.length).map((center) => [...center]);
  return done({ rows, features, centers: table, sizes: [...sizes], inertia }, { metrics });
}

function tooFewDistinct(k: number, distinct: number): InputError {
  return new InputError(
    `--k is ${k}, but the data has only ${distinct} distinct ${distinct === 1 ? 'row' : 'rows'}; lower it`,
  );
}
