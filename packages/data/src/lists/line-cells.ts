import { isUtf8 } from 'node:buffer';
import type { NameIndex } from './name-index.js';

/** Runs of spaces, tabs, commas and semicolons, and a colon after the first cell: `1: 2, 3`. */
export const ANY_SEPARATOR = 'any';

const [TAB, SPACE, QUOTE, HASH, PERCENT, COMMA, COLON, SEMICOLON, BRACE] = [9, 32, 34, 35, 37, 44, 58, 59, 123];

/** The cells of one line at a time, as places in its bytes: a line that is read without a fault makes no string. */
export class LineCells {
  /** Without the empty cells at the end. */
  filled = 0;
  /** With them. */
  count = 0;
  bytes: Buffer = Buffer.alloc(0);
  readonly starts: number[] = [];
  readonly ends: number[] = [];

  /** Marks the bytes that end a cell. */
  private readonly stops = new Uint8Array(256);
  /** Marks the bytes that are skipped around a cell. */
  private readonly blanks = new Uint8Array(256);
  private readonly runs: boolean;
  private scratch = Buffer.alloc(0);

  constructor(private readonly separator: string) {
    this.runs = separator === ' ' || separator === ANY_SEPARATOR;
    const blanks = separator === ANY_SEPARATOR ? [SPACE, TAB, COMMA, SEMICOLON] : [SPACE, TAB];
    for (const byte of this.runs ? blanks : [separator.charCodeAt(0)]) this.stops[byte] = 1;
    for (const byte of blanks) if (this.runs || !this.stops[byte]) this.blanks[byte] = 1;
  }

  /** False if a quote is not closed, or text follows it. */
  split(line: Buffer, start: number, end: number): boolean {
    const { stops, blanks, runs, starts, ends } = this;
    const step = runs ? 0 : this.separator.length;
    let bytes = line;
    let count = 0;
    let filled = 0;
    for (let at = start; at <= end; at += step) {
      while (at < end && blanks[bytes[at]!]) at++;
      if (runs && (at === end || (count > 0 && endsCells(bytes, at, end, count)))) break;
      let from = at;
      let to: number;
      if (at < end && bytes[at] === QUOTE) {
        // Doubled quotes are closed up in place, so in a copy that keeps every position.
        if (bytes === line) bytes = this.copy(line, start, end);
        for (to = from = ++at; at < end && (bytes[at] !== QUOTE || (++at < end && bytes[at] === QUOTE)); at++) {
          bytes[to++] = bytes[at]!;
          if (at + 1 === end) return false;
        }
        if (at === from) return false;
        if (!runs) while (at < end && blanks[bytes[at]!]) at++;
        if (at < end && !stops[bytes[at]!]) return false;
        while (from < to && blanks[bytes[from]!]) from++;
      } else {
        while (at < end && !(stops[bytes[at]!] && (step < 2 || (bytes[at + 1] === COLON && at + 1 < end)))) at++;
        to = at;
        if (count === 0 && this.separator === ANY_SEPARATOR) {
          const colon = colonAfterHead(bytes, from, to);
          if (colon > from) at = (to = colon) + 1;
        }
      }
      while (to > from && blanks[bytes[to - 1]!]) to--;
      starts[count] = from;
      ends[count++] = to;
      if (to > from) filled = count;
    }
    this.bytes = bytes;
    this.count = count;
    this.filled = filled;
    return true;
  }

  text(cell: number): string {
    return cell < this.filled ? this.bytes.toString('utf8', this.starts[cell], this.ends[cell]).trim() : '';
  }

  texts(): string[] {
    return Array.from({ length: this.filled }, (_, cell) => this.text(cell));
  }

  isEmpty(cell: number): boolean {
    return cell >= this.filled || this.starts[cell] === this.ends[cell] || (this.mayBePadded(cell) && !this.text(cell));
  }

  isDigits(cell: number): boolean {
    const { bytes } = this;
    for (let at = this.starts[cell]!, end = this.ends[cell]!; at < end; at++) {
      if (bytes[at]! < 48 || bytes[at]! > 57) return false;
    }
    return true;
  }

  isUtf8(cell: number): boolean {
    return isUtf8(this.bytes.subarray(this.starts[cell], this.ends[cell]));
  }

  addTo(names: NameIndex, cell: number): number {
    if (this.mayBePadded(cell)) return names.add(this.text(cell));
    return names.addBytes(this.bytes, this.starts[cell]!, this.ends[cell]!);
  }

  /** With a space from beyond ASCII, such as a no-break space. */
  private mayBePadded(cell: number): boolean {
    return (this.bytes[this.starts[cell]!]! | this.bytes[this.ends[cell]! - 1]!) > 127;
  }

  private copy(line: Buffer, start: number, end: number): Buffer {
    if (this.scratch.length < end) this.scratch = Buffer.alloc(line.length);
    for (let at = start; at < end; at++) this.scratch[at] = line[at]!;
    return this.scratch;
  }
}

/** A comment after the cells, or the `{'weight': 2}` that NetworkX writes after an edge. */
function endsCells(bytes: Buffer, at: number, end: number, count: number): boolean {
  const byte = bytes[at];
  if (byte === HASH || byte === PERCENT) return at + 1 === end || bytes[at + 1] === SPACE;
  return byte === BRACE && count === 2 && at + 1 < end && /^\{['}]/.test(bytes.toString('latin1', at, at + 2));
}

/** The colon in `a:` or `1:2`, but not that in `http://a`. */
function colonAfterHead(bytes: Buffer, from: number, to: number): number {
  let at = from;
  while (at < to && bytes[at]! >= 48 && bytes[at]! <= 57) at++;
  if (at < to && bytes[at] === COLON) return at;
  return bytes[to - 1] === COLON ? to - 1 : -1;
}
