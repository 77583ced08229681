import { InputError, done, next } from '#api';
import type { Logger, Metrics, Step, UpdateContext, UpdateFunction } from '#api';
import { NameIndex } from '#data';
import { rowOf } from '../matrix.js';
import { warnOfTwins } from '../names/twins.js';
import { batchFrom, offsetsOf } from './batch.js';
import type { Batch, Side, SideName } from './batch.js';
import { Solver } from './equations.js';
import type { Answer, Request } from './mapper.js';
import type { Settings } from './params.js';
import { coolDown, firstPenalty, followNoise, l2Of } from './penalty.js';
import type { Penalty } from './penalty.js';
import { startSide } from './start.js';

export interface AlsResult {
  rows: number;
  /** The penalty at the end. */
  l2: number;
  /** The mean rating, which is the prediction for an unknown user or item. */
  mean: number;
  /** The root of the mean squared error on the training rows. */
  rmse: number;
  /** Factors by name. A rating is predicted by the dot product of its user's and its item's. */
  users: Record<string, number[]>;
  items: Record<string, number[]>;
}

interface State {
  rows: number;
  meanSquare: number;
  /** How many ratings each has. */
  counts: Record<SideName, Float64Array>;
  /** How many are finished, and the loss before the last if that can show convergence. */
  alternations: number;
  lastLoss: number;
  penalty: Penalty;
}

type Round = UpdateContext<Request | null, State, Settings>;
type Outcome = Step<Request | null, AlsResult, State>;

/** Squared errors below this share of the squared ratings are an exact fit, though the loss may still fall fast. */
const EXACT_FIT = 1e-14;

export class AlsUpdate implements UpdateFunction<Request | null, Answer, AlsResult, State, Settings> {
  initialize(): Outcome {
    return next(null);
  }

  update(answer: Answer, round: Round): Outcome {
    const { input, state, params, logger } = round;
    if (!input) return begin(answer, round);

    const metrics = measure(answer, input, round);
    if (startsAlternation(input.batch)) {
      const { loss, rmse } = metrics;
      const settled = state.lastLoss - loss < params.tol * loss || rmse * rmse <= EXACT_FIT * state.meanSquare;
      const converged = params.tol > 0 && state.lastLoss < Infinity && settled;
      if (converged || state.alternations === params.maxRounds) {
        if (!converged && params.tol > 0) {
          logger.warn(`ALS stopped at --max-rounds ${params.maxRounds} before it converged; raise the limit`);
        }
        const [users, items] = [byName(input.users, params.rank), byName(input.items, params.rank)];
        return done({ rows: state.rows, l2: input.l2, mean: input.mean, rmse, users, items }, { metrics });
      }
      // An alternation of the warm-up minimises another loss, so it cannot show convergence.
      state.lastLoss = state.penalty.warmUp > 0 ? Infinity : loss;
    }

    solveBatch(answer.output!, input, round);
    const batch = nextBatch(input, round);
    state.penalty = followNoise(state.penalty, noiseOf(answer.squaredError!, round), params);
    if (startsAlternation(batch)) state.penalty = coolDown(state.penalty, metrics.rmse, state.alternations, params);
    return next({ ...input, l2: l2Of(state.penalty), batch }, { state, metrics });
  }
}

function startsAlternation({ side, from }: Batch): boolean {
  return side === 'users' && from === 0;
}

function begin(answer: Answer, { params, random, logger }: Round): Outcome {
  const { rows, dropped, sum, squares } = answer.census!;
  if (rows === 0) throw new InputError(dropped ? `each of the ${dropped} rows lacks a value` : 'the data has no rows');
  if (dropped > 0) logger.warn(`dropped ${dropped} of ${rows + dropped} rows that lack a user, an item or a rating`);
  if (!Number.isFinite(squares)) throw tooLarge();
  for (const side of ['users', 'items'] as const) warnOfTwins(answer[side]!.names, side, logger);
  const { rank, init } = params;
  const [mean, meanSquare] = [sum / rows, squares / rows];
  const scale = Math.sqrt((3 * Math.sqrt(meanSquare)) / rank);
  const users = startSide(answer.users!, rank, init?.users, () => 0);
  const items = startSide(answer.items!, rank, init?.items, () => scale * random());
  const penalty = firstPenalty(Math.sqrt(Math.max(0, meanSquare - mean * mean)), params);
  const counts = { users: answer.users!.counts.ratings, items: answer.items!.counts.ratings };
  return next(
    { users, items, l2: l2Of(penalty), mean, batch: batchFrom('users', users, 0, rank) },
    { state: { rows, meanSquare, counts, alternations: 0, lastLoss: Infinity, penalty } },
  );
}

function measure({ squaredError, heldOut }: Answer, input: Request, { state, params, round, logger }: Round) {
  const { rank } = params;
  let penalty = 0;
  for (const side of ['users', 'items'] as const) {
    const [{ factors }, counts] = [input[side], state.counts[side]];
    for (let i = 0, at = 0; i < counts.length; i++) {
      let squares = 0;
      for (const stop = at + rank; at < stop; at++) squares += factors[at]! * factors[at]!;
      penalty += counts[i]! * squares;
    }
  }
  const loss = (squaredError! + input.l2 * penalty) / state.rows;
  if (!Number.isFinite(loss)) throw tooLarge();
  const metrics = { loss, rmse: Math.sqrt(squaredError! / state.rows) } satisfies Metrics;
  if (!heldOut) return metrics;
  if (round === 2) reportHeldOut(heldOut, logger);
  return { ...metrics, validationRmse: Math.sqrt(heldOut.squaredError / heldOut.rows) };
}

function reportHeldOut({ rows, dropped, unknown }: NonNullable<Answer['heldOut']>, logger: Logger): void {
  if (unknown === rows) throw new InputError('--validate: no held-out row has a user and an item of the training rows');
  if (dropped > 0) logger.warn(`dropped ${dropped} of ${rows + dropped} held-out rows that lack a value`);
  if (unknown > 0) {
    logger.warn(`${unknown} of ${rows} held-out rows have an unknown user or item, and get the mean rating`);
  }
}

function solveBatch(output: Float64Array, input: Request, { state, params: { rank } }: Round): void {
  const { batch, l2 } = input;
  const { factors, shared } = input[batch.side];
  const offsets = offsetsOf(batch, input[batch.side], rank);
  const solver = new Solver(rank);
  for (let i = batch.from; i < batch.to; i++) {
    const part = output.subarray(offsets[i - batch.from], offsets[i - batch.from + 1]);
    if (shared[i]) solver.equations.set(part);
    factors.set(shared[i] ? solver.solve(l2 * state.counts[batch.side][i]!) : part, i * rank);
  }
}

function nextBatch(input: Request, { state, params }: Round): Batch {
  const { side, to } = input.batch;
  if (to < input[side].shared.length) return batchFrom(side, input[side], to, params.rank);
  if (side === 'users') return batchFrom('items', input.items, 0, params.rank);
  // The last round only measures.
  if (++state.alternations === params.maxRounds) return { side: 'users', from: 0, to: 0 };
  return batchFrom('users', input.users, 0, params.rank);
}

/** The errors' deviation, allowing for what the factors can fit of any noise. Infinite if they could fit most of it. */
function noiseOf(squaredError: number, { state: { rows, counts }, params: { rank } }: Round): number {
  const spare = rows - rank * Math.max(counts.users.length + counts.items.length - rank, rank);
  return spare > rows / 4 ? Math.sqrt(squaredError / spare) : Infinity;
}

function byName({ names, factors }: Side, rank: number): Record<string, number[]> {
  return Object.fromEntries(NameIndex.unpack(names).map((name, i) => [name, [...rowOf(factors, i, rank)]]));
}

function tooLarge(): InputError {
  return new InputError('the ratings are too large: their squares overflow; scale them down');
}
