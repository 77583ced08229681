import { concat, sum } from '#api';
import type { Table, TableSchema } from '#data';
import { WORDS, draw } from './draw.js';

const SAMPLE_ROWS = 32_768;
const SAMPLE_VALUES = 8 * 1024 * 1024;
const LEAST_ROWS = 4096;

/** Some rows, in the table's order: all their values, or the entries of sparse rows with the feature of each. */
export interface Sample {
  rows: number;
  values: Float64Array;
  features: Uint32Array;
}

export const MERGE_SAMPLES = { rows: sum, values: concat, features: concat };

/** The rising positions of the rows that decide the bins: one from each of many equal stretches of the table. */
export function samplePositions(rows: number, { featureCount, indexBase }: TableSchema, seed: number): Float64Array {
  const fitting = indexBase === undefined ? Math.floor(SAMPLE_VALUES / featureCount) : Infinity;
  const count = Math.min(rows, SAMPLE_ROWS, Math.max(LEAST_ROWS, fitting));
  return new Float64Array(count).map((_, i) => {
    const [start, end] = [Math.floor((i * rows) / count), Math.floor(((i + 1) * rows) / count)];
    return start + Math.floor((draw(seed, i) / WORDS) * (end - start));
  });
}

/** Gathers the rows at `positions` from batches that come in the table's order. */
export class Sampler {
  private next = 0;
  private rows = 0;
  private length = 0;
  private values = new Float64Array(0);
  private features = new Uint32Array(0);

  constructor(private readonly positions: Float64Array) {}

  add(batch: Table, firstRow = batch.firstRow): void {
    const { featureCount } = batch.schema;
    const end = firstRow + batch.rows + batch.dropped;
    for (let skipped = 0; this.positions[this.next]! < end; this.next++) {
      const at = this.positions[this.next]! - firstRow;
      while (batch.droppedAt[skipped]! < at) skipped++;
      if (at < 0 || batch.droppedAt[skipped] === at) continue;
      const row = at - skipped;
      if (batch.kind === 'dense') this.append(batch.values, row * featureCount, (row + 1) * featureCount);
      else this.append(batch.values, batch.offsets[row]!, batch.offsets[row + 1]!, batch.indices);
    }
  }

  finish(): Sample {
    const { rows, values, features, length } = this;
    return { rows, values: values.subarray(0, length), features: features.subarray(0, length) };
  }

  private append(values: Float64Array, start: number, end: number, features?: Uint32Array): void {
    const length = this.length + end - start;
    if (length > this.values.length) {
      // Dense rows are all of one length, so the first makes room for all.
      const room = features ? 2 * length : length * this.positions.length;
      this.values = copied(this.values, new Float64Array(room));
      if (features) this.features = copied(this.features, new Uint32Array(room));
    }
    this.values.set(values.subarray(start, end), this.length);
    if (features) this.features.set(features.subarray(start, end), this.length);
    this.length = length;
    this.rows++;
  }
}

function copied<Items extends Float64Array | Uint32Array>(items: Items, into: Items): Items {
  into.set(items);
  return into;
}
