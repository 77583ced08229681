import { InputError, next } from '#api';
import type { Step, UpdateContext, UpdateFunction } from '#api';
import { NameIndex } from '#data';
import type { AlsResult } from '#predict';
import { rowOf } from '../matrix.js';
import { doneJudged, validationMetrics, verdictOf } from '../metrics/index.js';
import { warnOfTwins } from '../names/twins.js';
import { batchFrom, offsetsOf, startsAlternation, widthOf } from './batch.js';
import type { Batch, Request, Side } from './batch.js';
import { Solver } from './equations.js';
import { reportHeldOut, warnIfUseless } from './held-out.js';
import type { Answer } from './mapper.js';
import type { Settings } from './params.js';
import { biasVariance, coolDown, firstPenalty, followNoise, ridgeOf } from './penalty.js';
import type { Penalty } from './penalty.js';
import type { SideName } from './sides.js';
import { startSide } from './start.js';

export type { AlsResult };

interface State {
  rows: number;
  meanSquare: number;
  /** Those of the biases, if the model has them. */
  variances: Record<SideName, number> | undefined;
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

    const { heldOut } = answer;
    if (heldOut && round.round === 2) reportHeldOut(heldOut.counts, params, logger);
    const verdict = heldOut && verdictOf(heldOut.measure);
    const metrics = { ...measure(answer, input, round), ...(verdict && validationMetrics(verdict)) };
    if (startsAlternation(input.batch)) {
      const { loss, rmse } = metrics;
      const settled = state.lastLoss - loss < params.tol * loss || rmse * rmse <= EXACT_FIT * state.meanSquare;
      const converged = params.tol > 0 && state.lastLoss < Infinity && settled;
      if (converged || state.alternations === params.maxRounds) {
        if (!converged && params.tol > 0) {
          logger.warn(`ALS stopped at --max-rounds ${params.maxRounds} before it converged; raise the limit`);
        }
        if (verdict) warnIfUseless(verdict, params, logger);
        const [users, items] = [byName(input.users, params), byName(input.items, params)];
        const result = { rows: state.rows, l2: input.ridge.l2, mean: input.mean, rmse };
        const biases = params.biases && { userBiases: users.biases, itemBiases: items.biases };
        return doneJudged({ ...result, users: users.factors, items: items.factors, ...biases }, metrics, verdict);
      }
      // An alternation of the warm-up minimises another loss, so it cannot show convergence.
      state.lastLoss = state.penalty.warmUp > 0 ? Infinity : loss;
    }

    solveBatch(answer.output!, input, round);
    const batch = nextBatch(input, round);
    state.penalty = followNoise(state.penalty, noiseOf(answer.squaredError!, round), params);
    if (startsAlternation(batch)) state.penalty = coolDown(state.penalty, metrics.rmse, state.alternations, params);
    return next({ ...input, ridge: ridgeOf(state.penalty, state.variances), batch }, { state, metrics });
  }
}

function begin(answer: Answer, { params, random, logger }: Round): Outcome {
  const { rows, usable, dropped, sum, squares } = answer.census!;
  if (rows === 0) throw new InputError(dropped ? `each of the ${dropped} rows lacks a value` : 'the data has no rows');
  if (dropped > 0) logger.warn(`dropped ${dropped} of ${usable + dropped} rows that lack a user, an item or a rating`);
  if (!Number.isFinite(squares)) throw tooLarge();
  for (const side of ['users', 'items'] as const) warnOfTwins(answer[side]!.names, side, logger);
  const { rank, init, biases } = params;
  if (init && !init.userBiases === !!biases) {
    throw new InputError(
      `the model to start from has ${biases ? 'no biases; leave --biases out' : 'biases; add --biases'}`,
    );
  }
  const [mean, meanSquare] = [sum / rows, squares / rows];
  const deviation = Math.sqrt(Math.max(0, meanSquare - mean * mean));
  const scale = Math.sqrt((3 * (biases ? deviation : Math.sqrt(meanSquare))) / rank);
  // What the biases leave to the factors lies around 0.
  const draw = biases ? () => scale * (2 * random() - 1) : () => scale * random();
  const users = startSide(answer.users!, params, init?.users, init?.userBiases, () => 0);
  const items = startSide(answer.items!, params, init?.items, init?.itemBiases, draw);
  const penalty = firstPenalty(deviation, params);
  const varianceOf = (side: SideName) => biasVariance(answer[side]!, mean, deviation);
  const variances = biases ? { users: varianceOf('users'), items: varianceOf('items') } : undefined;
  const counts = { users: answer.users!.counts.ratings, items: answer.items!.counts.ratings };
  return next(
    { users, items, ridge: ridgeOf(penalty, variances), mean, batch: batchFrom('users', users, 0, widthOf(params)) },
    { state: { rows, meanSquare, variances, counts, alternations: 0, lastLoss: Infinity, penalty } },
  );
}

function measure({ squaredError }: Answer, input: Request, { state, params }: Round): { loss: number; rmse: number } {
  const [{ rank }, { l2, prior, biases }] = [params, input.ridge];
  let [perRating, once] = [0, 0];
  for (const side of ['users', 'items'] as const) {
    const [{ factors }, counts] = [input[side], state.counts[side]];
    for (let i = 0, at = 0; i < counts.length; i++) {
      let squares = 0;
      for (const stop = at + rank; at < stop; at++) squares += factors[at]! * factors[at]!;
      perRating += counts[i]! * squares;
      if (biases) once += prior * squares + biases[side] * factors[at]! * factors[at++]!;
    }
  }
  const loss = (squaredError! + l2 * perRating + once) / state.rows;
  if (!Number.isFinite(loss)) throw tooLarge();
  return { loss, rmse: Math.sqrt(squaredError! / state.rows) };
}

function solveBatch(output: Float64Array, input: Request, { state, params }: Round): void {
  const [{ batch, ridge }, width] = [input, widthOf(params)];
  const { factors, shared } = input[batch.side];
  const offsets = offsetsOf(batch, input[batch.side], width);
  const solver = new Solver(width);
  for (let i = batch.from; i < batch.to; i++) {
    const part = output.subarray(offsets[i - batch.from], offsets[i - batch.from + 1]);
    if (shared[i]) solver.equations.set(part);
    factors.set(shared[i] ? solver.solve(ridge, batch.side, state.counts[batch.side][i]!) : part, i * width);
  }
}

function nextBatch(input: Request, { state, params }: Round): Batch {
  const [{ side, to }, width] = [input.batch, widthOf(params)];
  if (to < input[side].shared.length) return batchFrom(side, input[side], to, width);
  if (side === 'users') return batchFrom('items', input.items, 0, width);
  // The last round only measures.
  if (++state.alternations === params.maxRounds) return { side: 'users', from: 0, to: 0 };
  return batchFrom('users', input.users, 0, width);
}

/** The errors' deviation, allowing for what the factors can fit of any noise. Infinite if they could fit most of it. */
function noiseOf(squaredError: number, { state: { rows, counts }, params }: Round): number {
  const width = widthOf(params);
  const spare = rows - width * Math.max(counts.users.length + counts.items.length - width, width);
  return spare > rows / 4 ? Math.sqrt(squaredError / spare) : Infinity;
}

function byName(side: Side, params: Settings): { factors: Record<string, number[]>; biases: Record<string, number> } {
  const rows = NameIndex.unpack(side.names).map((name, i) => [name, rowOf(side.factors, i, widthOf(params))] as const);
  return {
    factors: Object.fromEntries(rows.map(([name, row]) => [name, [...row.subarray(0, params.rank)]])),
    biases: Object.fromEntries(params.biases ? rows.map(([name, row]) => [name, row[params.rank]!]) : []),
  };
}

function tooLarge(): InputError {
  return new InputError('the ratings are too large: their squares overflow; scale them down');
}
