import type { DenseTable, SparseTable } from '#data';
import { cutsOf } from './binning.js';
import type { Binning } from './binning.js';
import { FEATURE_BINS } from './kernel.js';
import { createRoom } from './room.js';
import type { Room, Shape } from './room.js';

/** Turns batches of rows into bins. */
export interface CellWriter<Batch> {
  /** `first` is the number of rows before the batch. */
  add(batch: Batch, first: number): void;
  finish(): Room;
}

export class DenseWriter implements CellWriter<DenseTable> {
  private readonly room: Room;
  /** For each feature of categories, the bin of each code. */
  private readonly codes = new Map<number, Uint8Array>();
  private readonly sources: Uint32Array;

  constructor(binning: Binning, shape: Shape) {
    this.sources = binning.sources;
    this.room = createRoom(shape);
    this.room.edges.fill(Infinity);
    binning.categorical.forEach((categorical, feature) => {
      const cuts = cutsOf(binning, feature);
      if (!categorical) return this.room.edges.set(cuts.subarray(0, -1), feature * FEATURE_BINS);
      const bins = new Uint8Array((cuts.at(-1) ?? 0) + 1);
      cuts.forEach((code, i) => (bins[code] = i + 1));
      this.codes.set(feature, bins);
    });
    this.room.kernel.keyEdges(this.room.edges.byteOffset, this.room.edges.length);
  }

  add({ rows, values }: DenseTable, first: number): void {
    const { kernel, batch, edges, stored, shape } = this.room;
    const { features } = shape;
    const sources = this.sources;
    const width = sources.at(-1)! + 1;
    const cells = stored.cells.subarray(first * features);
    for (let row = 0, step = Math.floor(batch.length / features); row < rows; row += step) {
      const count = Math.min(step, rows - row);
      if (width === features) batch.set(values.subarray(row * width, (row + count) * width));
      else {
        for (let i = 0; i < count; i++)
          for (let j = 0; j < features; j++) batch[i * features + j] = values[(row + i) * width + sources[j]!]!;
      }
      kernel.binRows(batch.byteOffset, count, features, edges.byteOffset, cells.byteOffset + row * features);
    }
    for (const [feature, bins] of this.codes) {
      for (let at = feature, from = sources[feature]!; at < rows * features; at += features, from += width) {
        const code = values[from]!;
        cells[at] = code >= 0 && code < bins.length ? bins[code | 0]! : 0;
      }
    }
  }

  finish(): Room {
    return this.room;
  }
}

export class SparseWriter implements CellWriter<SparseTable> {
  private readonly offsets: Uint32Array;
  private readonly pieces: Uint32Array[] = [];
  private readonly features: Map<number, number>;
  private count = 0;

  constructor(
    private readonly binning: Binning,
    private readonly shape: Shape,
  ) {
    this.offsets = new Uint32Array(shape.rows + 1);
    this.features = new Map(Array.from(binning.sources, (source, feature) => [source, feature]));
  }

  add({ rows, offsets, indices, values }: SparseTable, first: number): void {
    const piece = new Uint32Array(offsets[rows]!);
    let length = 0;
    for (let row = 0; row < rows; row++) {
      for (let entry = offsets[row]!; entry < offsets[row + 1]!; entry++) {
        const feature = this.features.get(indices[entry]!);
        if (feature !== undefined) piece[length++] = positionOf(this.binning, feature, values[entry]!);
      }
      this.offsets[first + row + 1] = this.count + length;
    }
    this.pieces.push(piece.subarray(0, length));
    this.count += length;
  }

  finish(): Room {
    const room = createRoom({ ...this.shape, entries: this.count });
    room.stored.offsets.set(this.offsets);
    for (let end = this.count, piece; (piece = this.pieces.pop());)
      room.stored.entries.set(piece, (end -= piece.length));
    return room;
  }
}

/** Where in a histogram a feature's number belongs. */
export function positionOf({ starts, cuts }: Binning, feature: number, value: number): number {
  let [low, high] = [starts[feature]! + 1, starts[feature + 1]! - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (cuts[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
