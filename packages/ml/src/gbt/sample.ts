import { concat, sum } from '#api';
import type { Table, TableSchema } from '#data';
import { WORDS, draw } from './draw.js';

const SAMPLE_ROWS = 50_000;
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
  private readonly values: Float64Array[] = [];
  private readonly features: Uint32Array[] = [];

  constructor(private readonly positions: Float64Array) {}

  add(batch: Table, firstRow = batch.firstRow): void {
    const { featureCount } = batch.schema;
    const end = firstRow + batch.rows + batch.dropped;
    for (let skipped = 0; this.positions[this.next]! < end; this.next++) {
      const at = this.positions[this.next]! - firstRow;
      while (batch.droppedAt[skipped]! < at) skipped++;
      if (at < 0 || batch.droppedAt[skipped] === at) continue;
      const row = at - skipped;
      const startOf = (of: number) => (batch.kind === 'sparse' ? batch.offsets[of]! : of * featureCount);
      this.values.push(batch.values.slice(startOf(row), startOf(row + 1)));
      if (batch.kind === 'sparse') this.features.push(batch.indices.slice(startOf(row), startOf(row + 1)));
      this.rows++;
    }
  }

  finish(): Sample {
    return { rows: this.rows, values: join(Float64Array, this.values), features: join(Uint32Array, this.features) };
  }
}

function join<Items extends Float64Array | Uint32Array>(Kind: new (length: number) => Items, pieces: Items[]): Items {
  const whole = new Kind(pieces.reduce((length, piece) => length + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}
