import { readNumber } from '../read-number.js';
import type { RowSink } from '../sink.js';
import { CellCursor } from './cell-cursor.js';
import type { Layout } from './layout.js';

const SPACE = 32;
const UNUSED = -1;

/** The short cut for a row with no fault: its values come straight from the bytes, with no string made. */
export class PlainRowReader {
  private readonly cursor: CellCursor;
  private readonly mark: number;
  /** Whether a number's end can be told without first finding the cell's. */
  private readonly direct: boolean;
  /** For each cell its field. */
  private readonly slots: Int32Array;

  constructor(
    private readonly layout: Layout,
    private readonly sink: RowSink,
  ) {
    const { separator, format, width, indexes } = layout;
    this.cursor = new CellCursor(separator);
    this.mark = format.decimal.charCodeAt(0);
    this.direct = !/[\d.eE+-]/.test(separator) && separator !== format.decimal;
    this.slots = new Int32Array(width).fill(UNUSED);
    indexes.forEach((index, slot) => (this.slots[index] = slot));
  }

  /** Fills the builder's row, or returns false to leave the record to the parser. */
  read(bytes: Buffer, start: number, end: number): boolean {
    const { cursor, slots, mark, direct } = this;
    const { numeric, row } = this.sink;
    const { separator } = cursor;
    let at = start;
    for (let cell = 0; cell < slots.length; cell++) {
      const slot = slots[cell]!;
      if (direct && slot !== UNUSED && numeric[slot]) {
        const stop = readNumber(bytes, at, end, mark, row, slot);
        if ((stop >= end || bytes[stop] === separator) && !Number.isNaN(row[slot])) {
          at = stop + 1;
          continue;
        }
      }
      at = cursor.step(bytes, at, end) + 1;
      if (at === 0 || (slot !== UNUSED && !this.readCell(bytes, slot))) return false;
    }
    for (; at < end; at++) if (bytes[at] !== separator && bytes[at] !== SPACE) return false;
    return true;
  }

  private readCell(bytes: Buffer, slot: number): boolean {
    const { start, end, escaped } = this.cursor;
    return !escaped && this.sink.cell(slot, bytes, start, end, this.layout);
  }
}
