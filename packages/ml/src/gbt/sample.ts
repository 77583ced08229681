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

/** Of some rows of a table, by default all. */
export function sampleOf(table: Table, rows?: readonly number[]): Sample {
  const { values, schema } = table;
  const features = table.kind === 'sparse' ? table.indices : new Uint32Array(0);
  if (!rows) return { rows: table.rows, values, features };
  const startOf = (row: number) => (table.kind === 'sparse' ? table.offsets[row]! : row * schema.featureCount);
  const spans = rows.map((row) => [startOf(row), startOf(row + 1)]);
  return joinSamples(
    spans.map((span) => ({ rows: 1, values: values.subarray(...span), features: features.subarray(...span) })),
  );
}

export function joinSamples(samples: readonly Sample[]): Sample {
  const total = (of: (sample: Sample) => number) => samples.reduce((count, sample) => count + of(sample), 0);
  const values = new Float64Array(total((sample) => sample.values.length));
  const features = new Uint32Array(total((sample) => sample.features.length));
  let at = 0;
  for (const sample of samples) {
    values.set(sample.values, at);
    if (features.length > 0) features.set(sample.features, at);
    at += sample.values.length;
  }
  return { rows: total(({ rows }) => rows), values, features };
}
