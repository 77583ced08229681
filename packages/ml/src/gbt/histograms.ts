import assert from 'node:assert';
import type { Binning } from './binning.js';
import { positionOf } from './cell-writers.js';
import { BIN_SUMS, FEATURE_BINS } from './kernel.js';
import type { Step } from './protocol.js';
import { CHUNK_ROWS } from './room.js';
import type { Room } from './room.js';
import { writeSides } from './sides.js';

/** A kernel's bins hold fewer than 2^20 rows. */
const DRAIN_ROWS = 0x10_0000 - CHUNK_ROWS;
const BIN_BYTES = 16;

/** Moves a partition's rows down the trees, and sums their gradients by node, feature and bin. */
export class Histograms {
  private readonly sparse: boolean;

  constructor(
    private readonly room: Room,
    binning: Binning,
    private readonly rows: number,
  ) {
    this.sparse = room.shape.entries !== undefined;
    room.starts.set(binning.starts);
    for (let feature = 0; this.sparse && feature < room.shape.features; feature++) {
      room.zeros[feature] = positionOf(binning, feature, 0) - binning.starts[feature]!;
    }
  }

  /** Takes the steps, and returns the histograms that they ask for. The next call writes over them. */
  build(steps: readonly Step[]): Float64Array {
    const { kernel, sums, shape, rootMarks, marks, list, bins } = this.room;
    let end = 0;
    for (const step of steps) {
      const root = step.moves.length === 0;
      const wanted = root ? 1 : this.writeMoves(step);
      const own = sums.subarray(end, (end += wanted * BIN_SUMS * shape.bins)).fill(0);
      assert(end <= sums.length, "a round's histograms fit in the room");
      this.forChunks((first, count) => {
        if (!root) this.route(step.output, first, count);
        const marked = root ? rootMarks.byteOffset + first : marks.byteOffset;
        for (let mark = 1; mark <= wanted; mark++) {
          const picked = kernel.pick(count, marked, mark, first, list.byteOffset);
          if (picked > 0) this.add(step.output, picked, bins.byteOffset + BIN_BYTES * shape.bins * (mark - 1));
        }
        const done = first + count;
        if (done === this.rows || done % DRAIN_ROWS === 0)
          kernel.drain(bins.byteOffset, wanted * shape.bins, own.byteOffset);
      });
    }
    return sums.subarray(0, end);
  }

  /** Takes a step that asks for no histogram. */
  move(step: Step): void {
    if (step.moves.length === 0) return;
    this.writeMoves(step);
    this.forChunks((first, count) => this.route(step.output, first, count));
  }

  private forChunks(visit: (first: number, count: number) => void): void {
    for (let first = 0; first < this.rows; first += CHUNK_ROWS) visit(first, Math.min(CHUNK_ROWS, this.rows - first));
  }

  /** Writes the table that kernels/trees/rows.ts describes, and returns how many histograms are wanted. */
  private writeMoves({ nodes, moves: given }: Step): number {
    const { moves, sides } = this.room;
    const write = (place: number, feature: number, table: number, left: number): void => {
      moves[4 * place] = feature;
      moves[4 * place + 1] = sides.byteOffset + table * FEATURE_BINS;
      moves[4 * place + 2] = left;
    };
    // Nothing ever writes to the first table, whose zeros keep a row where it is.
    moves.fill(0, 0, 8 * nodes);
    for (let place = 0; place < 2 * nodes; place++) write(place, 0, 0, place);
    let wanted = 0;
    given.forEach((move, i) => {
      writeSides(move.sides, sides.subarray((i + 1) * FEATURE_BINS, (i + 2) * FEATURE_BINS), 2);
      write(2 * move.node, move.sides.feature, i + 1, 2 * move.left);
      write(2 * move.node + 1, move.sides.feature, i + 1, 2 * move.left + 1);
      if (move.build !== undefined) moves[8 * move.build + 3] = ++wanted;
    });
    return wanted;
  }

  private route(output: number, first: number, count: number): void {
    const { kernel, shape, stored, places, moves, marks, starts, zeros } = this.room;
    const common = [count, places.byteOffset + 2 * (output * shape.rows + first), moves.byteOffset, marks.byteOffset];
    if (!this.sparse)
      return kernel.routeDense(...common, stored.cells.byteOffset + first * shape.features, shape.features);
    const offsets = stored.offsets.byteOffset + 4 * first;
    kernel.routeSparse(...common, offsets, stored.entries.byteOffset, starts.byteOffset, zeros.byteOffset);
  }

  /** Adds the rows of the list to the histogram at the address `bins`. */
  private add(output: number, count: number, bins: number): void {
    const { kernel, shape, stored, list, pairs, stage, total, starts, zeros } = this.room;
    const common = [list.byteOffset, count, pairs.byteOffset + 8 * output * shape.rows, bins];
    if (!this.sparse) {
      return kernel.addDense(...common, stage.byteOffset, stored.cells.byteOffset, shape.features, starts.byteOffset);
    }
    kernel.addSparse(...common, total.byteOffset, stored.entries.byteOffset, stored.offsets.byteOffset);
    kernel.fillZeros(bins, total.byteOffset, starts.byteOffset, zeros.byteOffset, shape.features);
  }
}
