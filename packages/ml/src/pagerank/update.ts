import { InputError, done, next } from '#api';
import type { Metrics, Step, UpdateContext, UpdateFunction } from '#api';
import { NameIndex } from '#data';
import type { PageRankResult } from '#predict';
import { lookUp } from '#predict/names.js';
import { warnOfTwins } from '../names/twins.js';
import type { Answer, Request } from './mapper.js';
import type { Settings } from './params.js';

export type { PageRankResult };

interface State {
  size: NonNullable<Answer['size']>;
  degrees: Float64Array;
  ranks: Float64Array;
}

type Round = UpdateContext<Request | null, State, Settings>;
type Outcome = Step<Request | null, PageRankResult, State>;

export class PageRankUpdate implements UpdateFunction<Request | null, Answer, PageRankResult, State, Settings> {
  initialize(): Outcome {
    return next(null);
  }

  update(answer: Answer, round: Round): Outcome {
    const { input, state, params, logger } = round;
    if (!input) return begin(answer, round);

    const loss = iterate(state, answer.received!, params.damping);
    const converged = loss < params.tol;
    if (!converged && round.round - 1 < params.maxRounds) return ask(input.names, state, { loss });
    if (!converged && params.tol > 0) {
      logger.warn(`PageRank stopped at --max-rounds ${params.maxRounds} before it converged; raise the limit`);
    }
    const ranks = Object.fromEntries(NameIndex.unpack(input.names).map((name, i) => [name, state.ranks[i]!]));
    return done({ ...state.size, ranks }, { metrics: { loss } });
  }
}

function begin({ size, census }: Answer, { params: { init }, logger }: Round): Outcome {
  if (!size?.rows) throw new InputError('the data has no rows');
  const { names, counts } = census!;
  if (counts.degrees.some((degree) => degree > 0 && !(degree < Infinity && 1 / degree < Infinity))) {
    throw new InputError("a vertex's weights add up to more than 1e308, or to less than 1e-308; scale them");
  }
  warnOfTwins(names, 'vertices', logger);
  const ranks = new Float64Array(counts.degrees.length).fill(1 / counts.degrees.length);
  if (init) {
    const earlier = NameIndex.unpack(names).map((name) => lookUp(init.ranks, name));
    if (!earlier.some(Boolean)) throw new InputError('the model to start from ranks none of these vertices');
    earlier.forEach((rank, i) => (ranks[i] = rank ?? ranks[i]!));
    const sum = total(ranks);
    ranks.forEach((rank, i) => (ranks[i] = rank / sum));
  }
  return ask(names, { size, degrees: counts.degrees, ranks });
}

function ask(names: Uint8Array, state: State, metrics?: Metrics): Outcome {
  const { ranks, degrees } = state;
  const shares = new Float64Array(ranks.length);
  for (let i = 0; i < shares.length; i++) if (degrees[i]! > 0) shares[i] = ranks[i]! / degrees[i]!;
  return next({ names, shares }, { state, metrics });
}

/** Replaces the ranks, and gives the sum of their absolute changes. */
function iterate({ ranks, degrees }: State, received: Float64Array, damping: number): number {
  let inSinks = 0;
  for (let i = 0; i < ranks.length; i++) if (degrees[i] === 0) inSinks += ranks[i]!;
  const base = (1 - damping + damping * inSinks) / ranks.length;
  let change = 0;
  for (let i = 0; i < ranks.length; i++) {
    const rank = base + damping * received[i]!;
    change += Math.abs(rank - ranks[i]!);
    ranks[i] = rank;
  }
  return change;
}

function total(values: Float64Array): number {
  return values.reduce((sum, value) => sum + value, 0);
}
