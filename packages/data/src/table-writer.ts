import type { Allocate, Table, TablePart } from './table.js';

/** What every part tells its loader. */
export interface Reading extends TablePart {
  readonly labelled: boolean;
  readonly dropMissing: boolean;
  readonly sparse: boolean;
  /** The columns of weights and of `kept`. */
  readonly weight?: string | undefined;
  readonly keep: readonly string[];
  /** The options chose and typed the columns, not a schema. It bears on the advice for a bad cell. */
  readonly chosen?: boolean;
  /** The positions of fields that the scan found to be of no use, rising. */
  readonly unused?: readonly number[];
}

/** Where the rows go: into one table, or in batches to `visit`. */
export interface Destination {
  readonly allocate?: Allocate | undefined;
  /** How many will come, if not all of the part's. */
  readonly rows?: number;
  readonly batches?: { readonly rows: number; readonly visit: (batch: Table) => void };
}

const MAX_OTHER_LABELS = 20;

/** Fills a table row by row. A row's values come first, and then `endRow`. */
export class TableWriter {
  /** A dense row is written from `rows * featureCount` on, over zeros. */
  values: Float64Array;
  rows = 0;
  private indices: Uint32Array;
  private entries = 0;
  private firstRow: number;
  private readonly capacity: number;
  private readonly sparse: boolean;
  private readonly offsets: Uint32Array;
  private readonly labels?: Float64Array;
  private readonly weights?: Float64Array;
  private readonly otherLabels = new Set<string>();
  private kept: string[][];
  private droppedKept: string[][];
  private droppedAt: number[] = [];
  private droppedBy = new Map<string, number>();

  constructor(
    private readonly reading: Reading,
    private readonly destination: Destination,
    entriesPerRow: number,
  ) {
    const { schema, sparse, labelled, weight, keep } = reading;
    const { allocate = (length) => new Float64Array(length), batches } = destination;
    const capacity = (this.capacity = Math.min(destination.rows ?? reading.rows, batches?.rows ?? Infinity));
    const entries = sparse ? Math.ceil(capacity * entriesPerRow) : 0;
    this.values = sparse ? new Float64Array(entries) : allocate(capacity * schema.featureCount);
    this.indices = new Uint32Array(entries);
    this.offsets = new Uint32Array(sparse ? capacity + 1 : 0);
    this.labels = labelled ? new Float64Array(capacity) : undefined;
    this.weights = weight === undefined ? undefined : new Float64Array(capacity);
    this.kept = keep.map(() => []);
    this.droppedKept = keep.map(() => []);
    this.firstRow = reading.firstRow;
    this.sparse = sparse;
  }

  /** An entry of a sparse row. Features come in rising order. */
  put(feature: number, value: number): void {
    if (this.entries === this.values.length) {
      const { indices, values } = this;
      const length = Math.ceil(1.5 * this.entries) + 64;
      (this.indices = new Uint32Array(length)).set(indices);
      (this.values = new Float64Array(length)).set(values);
    }
    this.indices[this.entries] = feature;
    this.values[this.entries++] = value;
  }

  endRow(label: number, weight = 1, texts?: readonly string[]): void {
    const { labels, weights, kept } = this;
    if (labels) labels[this.rows] = label;
    if (weights) weights[this.rows] = weight;
    for (let i = 0; i < kept.length; i++) kept[i]!.push(texts![i]!);
    this.rows++;
    if (this.sparse) this.offsets[this.rows] = this.entries;
    if (this.rows === this.capacity) this.flush();
  }

  /** `columns` are those that lack a value. */
  drop(columns: readonly string[], texts?: readonly string[]): void {
    this.droppedAt.push(this.rows + this.droppedAt.length);
    for (const name of columns) this.droppedBy.set(name, (this.droppedBy.get(name) ?? 0) + 1);
    this.droppedKept.forEach((cells, i) => cells.push(texts?.[i] ?? ''));
  }

  noteOtherLabel(spelling: string): void {
    if (this.otherLabels.size < MAX_OTHER_LABELS) this.otherLabels.add(spelling);
  }

  /** In batches, it gives away the rows in hand and starts anew in the same arrays. */
  flush(): void {
    const { batches } = this.destination;
    const count = this.rows + this.droppedAt.length;
    if (!batches || count === 0) return;
    batches.visit(this.table());
    if (!this.sparse) this.values.fill(0);
    this.firstRow += count;
    this.rows = this.entries = 0;
    this.kept = this.kept.map(() => []);
    this.droppedKept = this.kept.map(() => []);
    this.droppedAt = [];
    this.droppedBy = new Map();
  }

  table(): Table {
    const { rows, entries, firstRow, labels, weights, otherLabels, kept, droppedKept, droppedAt, droppedBy } = this;
    const { schema, sparse } = this.reading;
    const shared = {
      schema,
      firstRow,
      rows,
      ...(labels && { labels: labels.subarray(0, rows) }),
      ...(otherLabels.size > 0 && { otherLabels: [...otherLabels] }),
      ...(weights && { weights: weights.subarray(0, rows) }),
      ...(kept.length > 0 && { kept, droppedKept }),
      dropped: droppedAt.length,
      droppedAt: Uint32Array.from(droppedAt),
      droppedBy,
    };
    if (!sparse) return { kind: 'dense', ...shared, values: this.values.subarray(0, rows * schema.featureCount) };
    return {
      kind: 'sparse',
      ...shared,
      offsets: this.offsets.subarray(0, rows + 1),
      indices: this.indices.subarray(0, entries),
      values: this.values.subarray(0, entries),
    };
  }
}
