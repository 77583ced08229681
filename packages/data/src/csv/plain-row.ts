import { isUtf8 } from 'node:buffer';
import { readNumber, readShortNumber } from '../read-number.js';
import type { RowSink } from '../sink.js';
import { BROKEN, CellCursor } from './cells.js';
import type { Layout } from './layout.js';
import type { CsvSyntax } from './sample.js';

const UNUSED = -1;

/** The short cut for a row with no fault: its values come straight from the bytes, with no string made. */
export class PlainRowReader {
  /** Whether the bytes in hand are UTF-8 throughout. */
  valid = true;
  private readonly cursor: CellCursor;
  private readonly mark: number;
  /** For each cell its first field, and for each field the next that has the same cell. */
  private readonly firsts: Int32Array;
  private readonly nexts: Int32Array;
  /** For each cell, whether it is a number that goes straight into the row. */
  private readonly numbers: Uint8Array;
  /** For each cell, whether its numbers have so far had few digits and no exponent. */
  private readonly short: Uint8Array;
  /** The separator, if a number's end can be told by it without first finding the cell's. */
  private readonly stop: number;
  private readonly constants: { readonly field: number; readonly bytes: Buffer }[] = [];

  constructor(
    syntax: CsvSyntax,
    private readonly layout: Layout,
    private readonly sink: Pick<RowSink, 'numeric' | 'row' | 'cell'>,
  ) {
    const { sources, least, binding } = layout;
    const { separator } = syntax;
    this.cursor = new CellCursor(syntax);
    this.mark = binding.format.decimal.charCodeAt(0);
    this.stop =
      /^([^\d.eE+-]|::)$/.test(separator) && separator !== binding.format.decimal ? separator.charCodeAt(0) : -1;
    const width = sources.reduce<number>(
      (most, cell) => (typeof cell === 'number' ? Math.max(most, cell + 1) : most),
      least,
    );
    this.firsts = new Int32Array(width).fill(UNUSED);
    this.nexts = new Int32Array(sources.length + 1).fill(UNUSED);
    for (const [field, source] of sources.entries()) {
      if (typeof source === 'number') [this.nexts[field], this.firsts[source]] = [this.firsts[source]!, field];
      else this.constants.push({ field, bytes: Buffer.from(source.value ?? '') });
    }
    this.short = new Uint8Array(width).fill(1);
    this.numbers = Uint8Array.from(this.firsts, (field) =>
      Number(sink.numeric[field] === true && this.nexts[field] === UNUSED),
    );
  }

  /** Fills the sink's row, or returns false to leave the record to the parser. */
  read(bytes: Buffer, start: number, end: number): boolean {
    const { cursor, firsts, numbers, short, mark, stop, sink, layout } = this;
    const { row } = sink;
    const { binding } = layout;
    const width = cursor.width || 1;
    let at = start;
    let cell = 0;
    for (; cell < firsts.length; cell++) {
      const field = firsts[cell]!;
      if (numbers[cell] === 1 && stop >= 0) {
        const after =
          short[cell] === 1
            ? readShortNumber(bytes, at, end, mark, row, field)
            : readNumber(bytes, at, end, mark, row, field);
        const isEnd =
          after >= end || (bytes[after] === stop && (width === 1 || (after + 1 < end && bytes[after + 1] === stop)));
        if (isEnd && !Number.isNaN(row[field])) {
          at = after + width;
          continue;
        }
        if (after - at > 1) short[cell] = 0;
      }
      at = cursor.step(bytes, at, end, cell === 0);
      if (at < 0) return false;
      if (field === UNUSED) continue;
      const isSimple = numbers[cell] === 0 && this.valid && !cursor.escaped && this.nexts[field] === UNUSED;
      const isTaken = isSimple
        ? sink.cell(field, bytes, cursor.start, cursor.end, binding)
        : this.give(field, bytes, numbers[cell] === 1);
      if (!isTaken) return false;
    }
    for (; at <= end && (at = cursor.step(bytes, at, end, false)) >= 0; cell++) {
      if (cursor.start === cursor.end) continue;
      if (cell >= layout.most || (layout.rest && !this.give(layout.sources.length, bytes, false))) return false;
    }
    for (let i = 0; i < this.constants.length; i++) {
      const { field, bytes: text } = this.constants[i]!;
      if (!sink.cell(field, text, 0, text.length, binding)) return false;
    }
    return at !== BROKEN;
  }

  private give(first: number, bytes: Buffer, isNumber: boolean): boolean {
    const { sink } = this;
    const { start, end, escaped } = this.cursor;
    if (escaped || (!this.valid && !isUtf8(bytes.subarray(start, end)))) return false;
    if (
      isNumber &&
      readNumber(bytes, start, end, this.mark, sink.row, first) === end &&
      !Number.isNaN(sink.row[first])
    ) {
      return true;
    }
    for (let field = first; field !== UNUSED; field = this.nexts[field]!) {
      if (!sink.cell(field, bytes, start, end, this.layout.binding)) return false;
    }
    return true;
  }
}
