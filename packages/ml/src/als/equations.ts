import { InputError } from '#api';
import { base64 } from '../factors.generated.js';
import { createMemory, defineKernel } from '../webassembly.js';
import type { Memory } from '../webassembly.js';
import type { Ridge } from './penalty.js';
import type { SideName } from './sides.js';

interface Kernel {
  gather(equations: number, width: number, factors: number, others: number, ratings: number, count: number): void;
  solve(equations: number, width: number): void;
  squaredError(own: number, width: number, factors: number, others: number, ratings: number, count: number): number;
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
const triangleLength = (width: number) => 2 * ((width >> 1) + 1) * ((width + 1) >> 1);

/** How many numbers the normal equations of one user or item take. */
export function equationsLength(width: number): number {
  return triangleLength(width) + padded(width);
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
    private readonly width: number,
    groups?: Groups,
    factors?: Float64Array,
    places: Int32Array = new Int32Array(0),
  ) {
    const count = groups?.values.length ?? 0;
    const factorsAt = equationsLength(width) * 8;
    // A vector load may reach one number past the last row.
    const valuesAt = factorsAt + (places.length * width + 1) * 8;
    this.at = { factors: factorsAt, values: valuesAt, others: valuesAt + count * 8 };
    const { buffer } = reserve(this.at.others + count * 4);
    this.kernel = kernelFor(memory!);
    this.equations = new Float64Array(buffer, 0, equationsLength(width));
    this.solution = this.equations.subarray(triangleLength(width), triangleLength(width) + width);
    this.starts = groups?.starts ?? new Uint32Array(0);
    if (!groups || !factors) return;

    const rows = new Float64Array(buffer, factorsAt, places.length * width + 1).fill(0, -1);
    for (let i = 0, to = 0; i < places.length; i++) {
      for (let from = places[i]! * width, stop = from + width; from < stop; from++) rows[to++] = factors[from]!;
    }
    new Float64Array(buffer, valuesAt, count).set(groups.values);
    new Uint32Array(buffer, this.at.others, count).set(groups.others);
  }

  /**
   * Takes the mean and the others' biases off the ratings, and puts 1 in the place of those biases. The last unknown of
   * each group's equations is then its own bias.
   */
  removeBiases(mean: number): void {
    const { at, width } = this;
    const count = this.starts.at(-1)!;
    const { buffer } = this.equations;
    const rows = new Float64Array(buffer, at.factors, (at.values - at.factors) / 8 - 1);
    const [values, others] = [new Float64Array(buffer, at.values, count), new Uint32Array(buffer, at.others, count)];
    for (let i = 0; i < count; i++) values[i]! -= mean + rows[(others[i]! + 1) * width - 1]!;
    for (let last = width - 1; last < rows.length; last += width) rows[last] = 1;
  }

  /** Fills `equations` from the ratings of a group. */
  gather(group: number): void {
    const { at, starts } = this;
    const start = starts[group]!;
    this.kernel.gather(0, this.width, at.factors, at.others + start * 4, at.values + start * 8, this.count(group));
  }

  /** `count` is the number of ratings behind the equations. */
  solve({ l2, prior, biases }: Ridge, side: SideName, count: number): Float64Array {
    const { equations, width } = this;
    for (let j = 0; j < width; j++) {
      equations[triangleLength(j) + j]! += biases && j === width - 1 ? biases[side] : l2 * count + prior;
    }
    this.kernel.solve(0, width);
    return this.solution;
  }

  squaredError(group: number): number {
    const { at, starts, width } = this;
    const [own, start] = [this.solution.byteOffset, starts[group]!];
    const [others, values] = [at.others + start * 4, at.values + start * 8];
    return this.kernel.squaredError(own, width, at.factors, others, values, this.count(group));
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
