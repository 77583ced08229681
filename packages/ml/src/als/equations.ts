import { InputError } from '#api';
import { base64 } from '../factors.generated.js';
import { createMemory, defineKernel } from '../webassembly.js';
import type { Memory } from '../webassembly.js';

interface Kernel {
  gather(equations: number, rank: number, factors: number, others: number, ratings: number, count: number): void;
  solve(equations: number, rank: number, ridge: number): void;
  squaredError(own: number, rank: number, factors: number, others: number, ratings: number, count: number): number;
}

/** A partition's ratings, grouped by user or by item: group `i` lies from `starts[i]` up to `starts[i + 1]`. */
export interface Groups {
  readonly starts: Uint32Array;
  /** The item of a user's rating, or the user of an item's. */
  readonly others: Uint32Array;
  readonly values: Float64Array;
}

const MAX_BYTES = 4 * 1024 * 1024 * 1024 - 65_536;
const kernelFor = defineKernel<Kernel>(base64);
let memory: Memory | undefined;

const padded = (length: number) => length + (length % 2);
const triangleLength = (rank: number) => 2 * ((rank >> 1) + 1) * ((rank + 1) >> 1);

/** How many numbers the normal equations of one user or item take. */
export function equationsLength(rank: number): number {
  return triangleLength(rank) + padded(rank);
}

export function groupRatings(own: Uint32Array, other: Uint32Array, ratings: Float64Array, size: number): Groups {
  const starts = new Uint32Array(size + 1);
  for (let i = 0; i < own.length; i++) starts[own[i]! + 1]!++;
  for (let i = 0; i < size; i++) starts[i + 1]! += starts[i]!;
  const [free, others, values] = [starts.slice(), new Uint32Array(own.length), new Float64Array(own.length)];
  for (let i = 0; i < own.length; i++) {
    const at = free[own[i]!]!++;
    others[at] = other[i]!;
    values[at] = ratings[i]!;
  }
  return { starts, others, values };
}

/** The kernel and its memory. All solvers share that, so one is of use only until the next is made. */
export class Solver {
  /** Those of one user or item. */
  readonly equations: Float64Array;
  /** Where `solve` leaves its factors, and `squaredError` takes them from. */
  readonly solution: Float64Array;
  private readonly kernel: Kernel;
  private readonly starts: Uint32Array;
  private readonly at: { factors: number; values: number; others: number };

  /** `places` gives the row of `factors` for each of the groups' others. */
  constructor(
    private readonly rank: number,
    groups?: Groups,
    factors?: Float64Array,
    places: Int32Array = new Int32Array(0),
  ) {
    const count = groups?.values.length ?? 0;
    const factorsAt = equationsLength(rank) * 8;
    // A vector load may reach one number past the last row.
    const valuesAt = factorsAt + (places.length * rank + 1) * 8;
    this.at = { factors: factorsAt, values: valuesAt, others: valuesAt + count * 8 };
    const { buffer } = reserve(this.at.others + count * 4);
    this.kernel = kernelFor(memory!);
    this.equations = new Float64Array(buffer, 0, equationsLength(rank));
    this.solution = this.equations.subarray(triangleLength(rank), triangleLength(rank) + rank);
    this.starts = groups?.starts ?? new Uint32Array(0);
    if (!groups || !factors) return;

    const rows = new Float64Array(buffer, factorsAt, places.length * rank + 1).fill(0, -1);
    for (let i = 0, to = 0; i < places.length; i++) {
      for (let from = places[i]! * rank, stop = from + rank; from < stop; from++) rows[to++] = factors[from]!;
    }
    new Float64Array(buffer, valuesAt, count).set(groups.values);
    new Uint32Array(buffer, this.at.others, count).set(groups.others);
  }

  /** Fills `equations` from the ratings of a group. */
  gather(group: number): void {
    const { at, starts } = this;
    const start = starts[group]!;
    this.kernel.gather(0, this.rank, at.factors, at.others + start * 4, at.values + start * 8, this.count(group));
  }

  solve(ridge: number): Float64Array {
    this.kernel.solve(0, this.rank, ridge);
    return this.solution;
  }

  squaredError(group: number): number {
    const { at, starts, rank } = this;
    const [own, start] = [this.solution.byteOffset, starts[group]!];
    const [others, values] = [at.others + start * 4, at.values + start * 8];
    return this.kernel.squaredError(own, rank, at.factors, others, values, this.count(group));
  }

  count(group: number): number {
    return this.starts[group + 1]! - this.starts[group]!;
  }
}

function reserve(bytes: number): Memory {
  if (bytes > MAX_BYTES) {
    throw new InputError('a partition and its factors need more than 4 GiB; raise --partitions, or lower --rank');
  }
  // Pages that are never touched take no memory, so there is room to spare for the next partition.
  if (!memory || memory.buffer.byteLength < bytes) memory = createMemory(Math.min(2 * bytes, MAX_BYTES));
  return memory;
}
