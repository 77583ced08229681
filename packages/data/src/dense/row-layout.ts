import { widthOf } from '#cells';
import type { Reading, TableWriter } from '../table-writer.js';
import type { Field } from './fields.js';

/** The place of each field in a row that has been read, and of each of its values among a table's features. */
export class RowLayout {
  /** A row has a value for each field, and after those the parts of each date. */
  readonly width: number;
  readonly slots: readonly number[];
  /** For each value of the features, its place in the row, and how many features it is one-hot among, or -1. */
  private readonly places: Int32Array;
  private readonly sizes: Int32Array;
  private readonly labelAt: number;
  private readonly weightAt: number;
  private readonly featureCount: number;
  private readonly sparse: boolean;
  /** The features are the start of the row, as it is. */
  private readonly plain: boolean;

  constructor(fields: readonly Field[], { schema, sparse }: Reading) {
    let width = fields.length;
    this.slots = fields.map((field, i) => (field.date ? (width += widthOf(field)) - widthOf(field) : i));
    this.width = width;
    const values = fields.flatMap((field, i) =>
      Array.from({ length: field.role === 'feature' ? widthOf(field) : 0 }, (_, part) => ({
        place: this.slots[i]! + part,
        size: field.categories && !schema.codes ? field.categories.length : -1,
      })),
    );
    this.places = Int32Array.from(values, ({ place }) => place);
    this.sizes = Int32Array.from(values, ({ size }) => size);
    const placeOf = (wanted: Field['role']) =>
      Math.max(
        0,
        fields.findIndex(({ role }) => role === wanted),
      );
    this.labelAt = placeOf('label');
    this.weightAt = placeOf('weight');
    this.featureCount = schema.featureCount;
    this.sparse = sparse;
    this.plain = !sparse && values.every(({ place, size }, i) => place === i && size < 0);
  }

  /** Appends the row that starts at `rows[at]`. */
  write(rows: Float64Array, at: number, texts: readonly string[], writer: TableWriter): void {
    if (this.plain) copy(rows, at, writer.values, writer.rows * this.featureCount, this.featureCount);
    else this.encode(rows, at, writer);
    writer.endRow(rows[at + this.labelAt]!, rows[at + this.weightAt], texts);
  }

  private encode(rows: Float64Array, at: number, writer: TableWriter): void {
    const { places, sizes, sparse } = this;
    const { values } = writer;
    let to = sparse ? 0 : writer.rows * this.featureCount;
    for (let i = 0; i < sizes.length; i++) {
      const size = sizes[i]!;
      const value = rows[at + places[i]!]!;
      if (size < 0) {
        if (!sparse) values[to] = value;
        else if (value !== 0) writer.put(to, value);
        to++;
      } else {
        if (value >= 0 && sparse) writer.put(to + value, 1);
        else if (value >= 0) values[to + value] = 1;
        to += size;
      }
    }
  }
}

/** For a row, this is quicker than making a view to `set` from. */
function copy(from: Float64Array, start: number, into: Float64Array, to: number, length: number): void {
  for (let i = 0; i < length; i++) into[to + i] = from[start + i]!;
}
