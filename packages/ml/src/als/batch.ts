import { equationsLength } from './equations.js';
import type { Ridge } from './penalty.js';
import type { SideName } from './sides.js';

/** The users, or the items. */
export interface Side {
  /** They come each round, since a mapper that a recovery rebuilt must number its own again. */
  names: Uint8Array;
  /** 1 for those with ratings in several partitions, whose equations must be added up before they are solved. */
  shared: Uint8Array;
  /** A row for each: its factors, and then its bias if the model has biases. */
  factors: Float64Array;
}

/** Those that one round solves for. */
export interface Batch {
  side: SideName;
  from: number;
  to: number;
}

/** The first round has none, and takes the census. */
export interface Request extends Record<SideName, Side> {
  batch: Batch;
  ridge: Ridge;
  /** The mean rating. */
  mean: number;
}

/** For each of a partition's users and items, its position in the request, or -1. */
export type Places = Record<SideName, Int32Array>;

export function startsAlternation({ side, from }: Batch): boolean {
  return side === 'users' && from === 0;
}

/** How many numbers a user or an item has. */
export function widthOf({ rank, biases }: { rank: number; biases?: boolean }): number {
  return biases ? rank + 1 : rank;
}

/** The most numbers in a mapper's output, 32 MiB of them, however many users there are and however they lie. */
const MAX_LENGTH = 4 * 1024 * 1024;

export function batchFrom(side: SideName, { shared }: Side, from: number, width: number): Batch {
  let to = from;
  for (let length = 0; to < shared.length && length < MAX_LENGTH; to++) {
    length += shared[to] ? equationsLength(width) : width;
  }
  return { side, from, to };
}

/** Where each one's equations, or its factors if it is not shared, lie in the output. The last entry is the end. */
export function offsetsOf({ from, to }: Batch, { shared }: Side, width: number): Uint32Array {
  const offsets = new Uint32Array(to - from + 1);
  for (let i = 0; i < to - from; i++)
    offsets[i + 1] = offsets[i]! + (shared[from + i] ? equationsLength(width) : width);
  return offsets;
}
