import type { ReduceContext } from '#api/reducers.js';
import { RoundFlag } from './frame.js';
import type { Frame } from './frame.js';
import type { ParcelReader } from './parcels.js';
import type { SlicedReduce } from './sliced-reduce.js';

export interface Arrival {
  round: number;
  /** The round's input on a mapper evaluator, and its total on the update evaluator. */
  value: unknown;
  /** Whether mappers are to take a snapshot after this round. */
  snapshot: boolean;
  /** Whether they are to report their times after it. */
  lap: boolean;
}

/** What an exchange knows of the round under way. Most of it is made when first needed, since a small round needs little. */
export interface Round {
  number: number;
  flags: number;
  input: ParcelReader | undefined;
  /** Present once the input is in. */
  context: ReduceContext | undefined;
  /** Partials that came before the input, which a reducer may need. */
  early: Frame[] | undefined;
  partials: Map<number, ParcelReader> | undefined;
  sliced: SlicedReduce | undefined;
  /** The partials that are still to be posted in whole. */
  unsent: number;
}

export function newRound(number: number): Round {
  return {
    number,
    flags: 0,
    input: undefined,
    context: undefined,
    early: undefined,
    partials: undefined,
    sliced: undefined,
    unsent: 0,
  };
}

export function arrivalOf(round: number, value: unknown, flags: number): Arrival {
  return { round, value, snapshot: (flags & RoundFlag.snapshot) !== 0, lap: (flags & RoundFlag.lap) !== 0 };
}
