import type { Reading } from '../dense/builder.js';
import type { SparseTable } from '../table.js';

/** Fills a sparse table row by row. */
export class SparseBuilder {
  private readonly offsets: Uint32Array;
  private readonly labels?: Float64Array;
  private indices: Uint32Array;
  private values: Float64Array;
  private readonly droppedAt: number[] = [];
  private rows = 0;
  private entries = 0;

  constructor(
    private readonly reading: Omit<Reading, 'dropMissing'>,
    capacity: number,
    likelyEntries: number,
  ) {
    this.offsets = new Uint32Array(capacity + 1);
    this.labels = reading.labelled ? new Float64Array(capacity) : undefined;
    this.indices = new Uint32Array(likelyEntries);
    this.values = new Float64Array(likelyEntries);
  }

  /** Features come in rising order. One beyond the schema's has no weight in any model, and is left out. */
  put(feature: number, value: number): void {
    if (feature >= this.reading.schema.featureCount) return;
    if (this.entries === this.values.length) {
      const { indices, values } = this;
      const length = Math.ceil(1.5 * this.entries) + 64;
      (this.indices = new Uint32Array(length)).set(indices);
      (this.values = new Float64Array(length)).set(values);
    }
    this.indices[this.entries] = feature;
    this.values[this.entries++] = value;
  }

  endRow(label: number): void {
    if (this.labels) this.labels[this.rows] = label;
    this.offsets[++this.rows] = this.entries;
  }

  drop(): void {
    this.droppedAt.push(this.rows + this.droppedAt.length);
  }

  finish(): SparseTable {
    const { rows, entries, droppedAt, labels } = this;
    return {
      kind: 'sparse',
      schema: this.reading.schema,
      rows,
      offsets: this.offsets.subarray(0, rows + 1),
      indices: this.indices.subarray(0, entries),
      values: this.values.subarray(0, entries),
      ...(labels && { labels: labels.subarray(0, rows) }),
      dropped: droppedAt.length,
      droppedAt: Uint32Array.from(droppedAt),
    };
  }
}
