import type { Table, TableSchema } from '#data';
import { outputCount } from '#predict/probabilities.js';
import type { Scorer } from '#predict/scorer.js';
import type { Binning } from './binning.js';
import { DenseWriter, SparseWriter } from './cell-writers.js';
import type { CellWriter } from './cell-writers.js';
import type { Shape, Stored } from './room.js';

/** A partition's rows, less their features. Rows of the files to validate on follow the others. No run changes it. */
export interface Labelled {
  /** Only the first partition's is sure to list all categories. */
  readonly schema: TableSchema;
  readonly labels: Float64Array;
  readonly weights?: Float64Array;
  /** What the model to start from says of each row. */
  readonly margins?: Float64Array;
  readonly training: Count;
  readonly validation?: Count;
  readonly otherLabels: readonly string[];
  /** For each of the training rows, 1 if this run holds it out. */
  readonly heldOut?: Uint8Array;
}

/** A partition as the trees see it. */
export interface Binned extends Labelled {
  readonly binning: Binning;
  readonly shape: Shape;
  readonly stored: Stored;
}

export interface Count {
  rows: number;
  dropped: number;
}

export function outputsOf(schema: Pick<TableSchema, 'label'>): number {
  return schema.label?.classes ? outputCount(schema.label.classes.length) : 1;
}

/** Takes the batches of the training rows, then any to validate on. */
export class LabelledBuilder {
  private readonly labels: Float64Array;
  private readonly margins?: Float64Array;
  private weights?: Float64Array;
  private readonly training: Count = { rows: 0, dropped: 0 };
  private validation?: Count;
  private readonly otherLabels = new Set<string>();
  protected rows = 0;

  constructor(
    private readonly schema: TableSchema,
    mostRows: number,
    private readonly init: Scorer | undefined,
  ) {
    this.labels = new Float64Array(mostRows);
    this.margins = init && new Float64Array(mostRows * outputsOf(schema));
  }

  startValidation(): void {
    this.validation = { rows: 0, dropped: 0 };
  }

  add(batch: Table): void {
    const { rows, labels, weights } = batch;
    if (rows > 0) this.labels.set(labels!.subarray(0, rows), this.rows);
    if (weights)
      (this.weights ??= new Float64Array(this.labels.length).fill(1)).set(weights.subarray(0, rows), this.rows);
    if (this.init) this.margins!.set(this.init.score(batch), this.rows * this.init.outputs);
    for (const label of batch.otherLabels ?? []) this.otherLabels.add(label);
    const count = this.validation ?? this.training;
    count.rows += rows;
    count.dropped += batch.dropped;
    this.rows += rows;
  }

  finish(): Labelled {
    const { schema, weights, margins, training, validation } = this;
    const [labels, otherLabels] = [this.labels.subarray(0, this.rows), [...this.otherLabels]];
    return { schema, labels, weights, margins, training, validation, otherLabels };
  }
}

export class BinnedBuilder extends LabelledBuilder {
  private readonly writer: CellWriter<Table>;

  constructor(
    schema: TableSchema,
    private readonly binning: Binning,
    mostRows: number,
    init: Scorer | undefined,
  ) {
    super(schema, mostRows, init);
    const [features, bins, outputs] = [binning.sources.length, binning.cuts.length, outputsOf(schema)];
    const shape = { rows: 4 * Math.ceil(mostRows / 4), features, bins, outputs };
    this.writer = new (schema.indexBase === undefined ? DenseWriter : SparseWriter)(binning, shape);
  }

  override add(batch: Table): void {
    this.writer.add(batch, this.rows);
    super.add(batch);
  }

  override finish(): Binned {
    const room = this.writer.finish();
    room.release();
    return { ...super.finish(), binning: this.binning, shape: room.shape, stored: room.stored };
  }
}

/** The rows that this run measures the model on. */
export function heldOutRows({ labels, training, heldOut }: Binned): Uint32Array {
  const rows: number[] = [];
  heldOut?.forEach((held, row) => held && rows.push(row));
  for (let row = training.rows; row < labels.length; row++) rows.push(row);
  return Uint32Array.from(rows);
}

/** A training row's weight in this run. */
export function weightOf({ weights, heldOut }: Labelled, row: number): number {
  return heldOut?.[row] ? 0 : (weights?.[row] ?? 1);
}

/** For numbers, what the new trees are to predict. */
export function targetOf({ labels, margins }: Labelled, row: number): number {
  return labels[row]! - (margins?.[row] ?? 0);
}
