import { InputError } from '#api';
import { CategoryIndex, MISSING } from '../categories.js';
import { diagnose, isDroppable } from '../cell.js';
import { quote } from '../messages.js';
import type { Allocate, DenseTable, TableSchema } from '../table.js';
import { fieldsOf, numberAt } from './fields.js';
import type { Binding } from './fields.js';

export interface Reading {
  readonly schema: TableSchema;
  readonly labelled: boolean;
  readonly dropMissing: boolean;
}

/** Fills a dense table row by row, whatever format the rows come from. */
export class DenseBuilder {
  readonly fields: readonly { readonly name: string; readonly categories?: CategoryIndex }[];
  /** The row in hand: for each field a number, or the position of a category. */
  readonly row: Float64Array;
  private readonly values: Float64Array;
  private readonly labels?: Float64Array;
  /** For each column, how many categories it has, or 0 for a number. */
  private readonly sizes: Int32Array;
  private readonly droppedAt: number[] = [];
  private rows = 0;

  constructor(
    readonly reading: Reading,
    capacity: number,
    allocate: Allocate = (length) => new Float64Array(length),
  ) {
    const { schema, labelled } = reading;
    this.fields = fieldsOf(schema, labelled).map(({ name, categories }) => ({
      name,
      categories: categories && new CategoryIndex(categories),
    }));
    this.row = new Float64Array(this.fields.length);
    this.values = allocate(capacity * schema.featureCount);
    this.labels = labelled ? new Float64Array(capacity) : undefined;
    this.sizes = Int32Array.from(schema.columns, ({ categories }) => categories?.length ?? 0);
  }

  /** Keeps a row, drops it, or says what is wrong with it. */
  add(cells: readonly unknown[], binding: Binding, where: () => string): void {
    const { indexes, format } = binding;
    for (let i = 0; i < indexes.length; i++) {
      const cell = cells[indexes[i]!];
      const { name, categories } = this.fields[i]!;
      const value = categories ? categories.find(cell, format) : numberAt(cells, binding, i);
      if (categories ? value === MISSING : Number.isNaN(value)) {
        if (this.reading.dropMissing && isDroppable(cell)) return this.drop();
        throw new InputError(`${where()}, column ${quote(name)}: ${diagnose(cell, format)}`);
      }
      this.row[i] = value;
    }
    this.keep();
  }

  /** Appends `row`. */
  keep(): void {
    const { row, values, sizes } = this;
    let to = this.rows * this.reading.schema.featureCount;
    for (let i = 0; i < sizes.length; i++) {
      const size = sizes[i]!;
      if (size === 0) {
        values[to++] = row[i]!;
      } else {
        if (row[i]! >= 0) values[to + row[i]!] = 1;
        to += size;
      }
    }
    if (this.labels) this.labels[this.rows] = row[sizes.length]!;
    this.rows++;
  }

  drop(): void {
    this.droppedAt.push(this.rows + this.droppedAt.length);
  }

  finish(): DenseTable {
    const { rows, droppedAt, labels } = this;
    const { schema } = this.reading;
    return {
      kind: 'dense',
      schema,
      rows,
      values: this.values.subarray(0, rows * schema.featureCount),
      ...(labels && { labels: labels.subarray(0, rows) }),
      dropped: droppedAt.length,
      droppedAt: Uint32Array.from(droppedAt),
    };
  }
}
