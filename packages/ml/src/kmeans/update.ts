import { InputError, done, next } from '#api';
import type { Metrics, Step } from '#api';
import type { KMeansResult } from '#predict';
import { rowsOf, squaredDistance, stack } from '../matrix.js';
import { TableUpdate } from '../table/update.js';
import type { Fitted, TableRound } from '../table/update.js';
import type { Assignment } from './assign.js';
import { emptyClusters, meanVariance, means } from './lloyd.js';
import type { Answer, Request } from './mapper.js';
import type { Settings } from './params.js';
import { joinPoints, widen } from './points.js';
import type { Points } from './points.js';
import { savedCenters } from './saved-centers.js';
import { DRAWS, chooseCenters, drawSize, withoutRepeats } from './seeding.js';

export type { KMeansResult };

/** What the round in flight is for. `rounds` counts those of its kind that this start has finished. */
type Phase =
  | { name: 'draw'; rounds: number }
  | { name: 'weigh' }
  | { name: 'lloyd'; rounds: number; settled: boolean }
  | { name: 'refill'; rounds: number; empty: number[] };

interface State {
  phase: Phase;
  dims: number;
  /** From 1. */
  start: number;
  best?: { centers: Float64Array; sizes: Float64Array; inertia: number; converged: boolean; metrics: Metrics };
}

type Round = TableRound<Request, State, Settings>;
type Turn = Omit<Round, 'input'>;
type Outcome = Step<Request, Fitted<KMeansResult>, State>;

const NO_CENTERS: Points = { values: new Float64Array(0) };
/** A round's input and the best centres so far are each one value, which may not exceed 1 GiB. */
const MAX_COORDINATES = 32_000_000;

export class KMeansUpdate extends TableUpdate<Request, Answer, KMeansResult, State, Settings> {
  protected begin(_answer: Answer, round: TableRound<undefined, undefined, Settings>): Outcome {
    const [{ rows, params }, layout] = [round, round.layout()];
    const [{ k }, { dims }] = [params, layout];
    if (k > rows)
      throw new InputError(`--k is ${k}, but the data has only ${rows} ${rows === 1 ? 'row' : 'rows'}; lower it`);
    if (k * dims > MAX_COORDINATES)
      throw new InputError(
        `${k} centres of ${dims} features are more than the ${MAX_COORDINATES} numbers that k-means can hold; lower --k`,
      );
    const turn: Turn = { ...round, state: { phase: { name: 'draw', rounds: 0 }, dims, start: 1 } };
    const centers = savedCenters(params, layout);
    return centers ? lloydRound(centers, 0, turn) : newStart(turn);
  }

  protected advance({ drawn, assignment, heldOut }: Answer, round: Round): Outcome {
    const { state, params } = round;
    const { phase } = state;
    if (assignment && !(Number.isFinite(assignment.inertia) && assignment.sums.every(Number.isFinite))) {
      throw new InputError('the values are too large: their squared distances overflow; scale the columns down');
    }
    switch (phase.name) {
      case 'draw':
        return addCandidates(drawn!.points, phase.rounds + 1, round);
      case 'weigh': {
        const { columns } = round.input.centers;
        const values = chooseCenters(assignment!, params.k, columns?.length ?? state.dims, round.random);
        return lloydRound(stack(widen({ values, columns }, state.dims)), 0, round);
      }
      case 'lloyd':
        return moveCenters(assignment!, heldOut, phase.rounds + 1, phase.settled, round);
      case 'refill':
        return refill(drawn!.points, phase, round);
    }
  }
}

function ask(request: Request, phase: Phase, { state }: Turn, metrics?: Metrics): Outcome {
  return next(request, { state: { ...state, phase }, metrics });
}

function lloydRound(centers: Float64Array, rounds: number, round: Turn): Outcome {
  return ask({ centers: { values: centers }, draw: 0 }, { name: 'lloyd', rounds, settled: false }, round);
}

function newStart(round: Turn, metrics?: Metrics): Outcome {
  return ask({ centers: NO_CENTERS, draw: drawSize(round.params.k) }, { name: 'draw', rounds: 0 }, round, metrics);
}

function addCandidates(drawn: Points, rounds: number, round: Round): Outcome {
  const { k } = round.params;
  const { dims } = round.state;
  const centers = joinPoints(round.input.centers, drawn, dims, withoutRepeats);
  const candidates = centers.values.length / (centers.columns?.length ?? dims);
  // A row that equals a candidate is never drawn, so an empty draw means that there is no other.
  if (drawn.values.length === 0 && candidates < k) throw tooFewDistinct(k, candidates);
  const metrics = { candidates };
  const enough = drawn.values.length === 0 || (rounds >= DRAWS && candidates >= k);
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
  const { params, state } = round;
  const before = round.input.centers.values;
  const { sizes, inertia } = assignment;
  const metrics: Metrics = {
    loss: inertia,
    inertia,
    ...(heldOut && { validationLoss: heldOut.inertia / heldOut.weight, validationInertia: heldOut.inertia }),
    ...(params.restarts > 1 && { start: state.start }),
  };
  const centers = means(assignment, before, state.dims);
  const empty = emptyClusters(sizes);
  const shift = squaredDistance(centers, before);
  const settled = shift <= params.tol * meanVariance(assignment, before, centers);
  const converged = empty.length === 0 && (wasSettled || settled);

  // A start ends on the centres that this round measured, so a last small move gets a round of its own.
  if (rounds >= params.maxRounds || (converged && (wasSettled || shift === 0))) {
    if (!state.best || inertia < state.best.inertia)
      state.best = { centers: before, sizes, inertia, converged, metrics };
    return state.start++ < params.restarts ? newStart(round, metrics) : finish(round);
  }
  if (empty.length > 0)
    return ask({ centers: { values: centers }, draw: empty.length }, { name: 'refill', rounds, empty }, round, metrics);
  return ask({ centers: { values: centers }, draw: 0 }, { name: 'lloyd', rounds, settled }, round, metrics);
}

/** Moves the centres of empty clusters to rows far from every centre. */
function refill(drawn: Points, { empty, rounds }: { empty: number[]; rounds: number }, round: Round): Outcome {
  const centers = round.input.centers.values;
  const { dims } = round.state;
  if (drawn.values.length === 0) throw tooFewDistinct(round.params.k, round.params.k - empty.length);
  widen(drawn, dims).forEach((row, i) => centers.set(row, empty[i]! * dims));
  return lloydRound(centers, rounds, round);
}

/** The last round's metrics are the winning start's, since they are read as the model's. */
function finish({ state, params, logger }: Round): Outcome {
  const { centers, sizes, inertia, converged, metrics } = state.best!;
  if (!converged)
    logger.warn(`k-means stopped at --max-rounds ${params.maxRounds} before it converged; raise the limit`);
  const table = rowsOf(centers, state.dims).map((center) => [...center]);
  return done({ centers: table, sizes: [...sizes], inertia }, { metrics });
}

function tooFewDistinct(k: number, distinct: number): InputError {
  return new InputError(
    `--k is ${k}, but the data has only ${distinct} distinct ${distinct === 1 ? 'row' : 'rows'}; lower it`,
  );
}
