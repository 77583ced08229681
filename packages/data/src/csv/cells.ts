import { ANY_SEPARATOR, Dialect, QUOTE, SPACE } from '../text/dialect.js';
import type { Syntax } from '../text/dialect.js';

export const NO_CELL = -1;
/** A quote is not closed, or text follows it. */
export const BROKEN = -2;

const COLON = 58;
const BRACE = 123;

export interface Cells {
  /** Without the blanks around them, but with those inside their quotes. */
  readonly cells: string[];
  readonly wellQuoted: boolean;
}

/** The tokenizer of all delimited text. It steps over the cells of a record with no string made. */
export class CellCursor extends Dialect {
  /** The content of the cell last stepped over. */
  start = 0;
  end = 0;
  /** That content has quotes, which are still doubled. */
  escaped = false;
  private readonly separator: string;
  private readonly hasAttributes: boolean;
  /** The bytes that can only start a plain cell. */
  private readonly ordinary: Uint8Array;

  constructor(syntax: Syntax & { readonly separator: string }) {
    super(syntax);
    this.separator = syntax.separator;
    this.hasAttributes = this.width === 0 && syntax.comments !== undefined;
    const isOrdinary = (byte: number) => byte > SPACE && byte !== QUOTE && byte !== BRACE && !this.comments[byte];
    this.ordinary = this.stops.map((stop, byte) =>
      Number(!stop && isOrdinary(byte) && this.separator !== ANY_SEPARATOR),
    );
  }

  /** Returns where the cell after the one at `from` starts, which is beyond `end` after the last; NO_CELL; or BROKEN. */
  step(bytes: Buffer, from: number, end: number, isFirst: boolean): number {
    // Most cells have no quotes and no blanks around them. This much is short enough for V8 to inline.
    const { stops } = this;
    if (from >= end || !this.ordinary[bytes[from]!]) return this.stepOverAny(bytes, from, end, isFirst);
    let at = from + 1;
    while (at < end && stops[bytes[at]!] === 0) at++;
    if (bytes[at - 1]! <= SPACE || (this.width === 2 && at < end && (at + 1 === end || bytes[at + 1] !== COLON))) {
      return this.stepOverAny(bytes, from, end, isFirst);
    }
    this.escaped = false;
    this.start = from;
    this.end = at;
    return at + (this.width || 1);
  }

  private stepOverAny(bytes: Buffer, from: number, end: number, isFirst: boolean): number {
    const { blanks, width } = this;
    let at = from;
    while (at < end && blanks[bytes[at]!]) at++;
    if (width === 0 ? at >= end || this.isRemark(bytes, at, end) : at > end) return NO_CELL;
    let start = at;
    let stop: number;
    this.escaped = false;
    if (at < end && bytes[at] === QUOTE) {
      for (start = ++at; at < end; at++) {
        if (bytes[at] !== QUOTE) continue;
        if (at + 1 === end || bytes[at + 1] !== QUOTE) break;
        this.escaped = true;
        at++;
      }
      stop = at++;
      while (width > 0 && at < end && blanks[bytes[at]!]) at++;
      if (at > end || this.nextStop(bytes, at, end) !== at) return BROKEN;
    } else {
      stop = at = this.hasAttributes && startsAttributes(bytes, at, end) ? end : this.nextStop(bytes, at, end);
      if (isFirst && this.separator === ANY_SEPARATOR) stop = at = colonAfterHead(bytes, start, stop);
      while (stop > start && blanks[bytes[stop - 1]!]) stop--;
    }
    this.start = start;
    this.end = stop;
    return at + (width || 1);
  }

  split(bytes: Buffer, start: number, end: number): Cells {
    const cells: string[] = [];
    const whole = bytes.toString('utf8', start, end);
    const isAscii = whole.length === end - start;
    for (let at = this.step(bytes, start, end, true); at !== NO_CELL;) {
      if (at === BROKEN) {
        // Many programs write tab-separated text with no quoting, so that a cell may well be: "Weird Al" Yankovic.
        if (this.separator === '\t' && !/[\r\n]/.test(whole)) return { cells: whole.split('\t'), wellQuoted: true };
        return { cells: [...cells, whole], wellQuoted: false };
      }
      const text = isAscii
        ? whole.slice(this.start - start, this.end - start)
        : bytes.toString('utf8', this.start, this.end);
      cells.push(this.escaped ? text.replaceAll('""', '"') : text);
      at = this.step(bytes, at, end, false);
    }
    return { cells, wellQuoted: true };
  }

  private nextStop(bytes: Buffer, from: number, end: number): number {
    const { stops } = this;
    for (let at = from; at < end; at++) {
      if (stops[bytes[at]!] && (this.width < 2 || (at + 1 < end && bytes[at + 1] === COLON))) return at;
    }
    return end;
  }
}

/** NetworkX writes `{'weight': 2}` after an edge. It is one cell. */
function startsAttributes(bytes: Buffer, at: number, end: number): boolean {
  return bytes[at] === BRACE && at + 1 < end && (bytes[at + 1] === 39 || bytes[at + 1] === 125);
}

/** The colon in `a:` or `1:2`, but not that in `http://a`; or else `end`. */
function colonAfterHead(bytes: Buffer, start: number, end: number): number {
  let at = start;
  while (at < end && bytes[at]! >= 48 && bytes[at]! <= 57) at++;
  if (at === end || bytes[at] !== COLON) at = end - 1;
  return at > start && bytes[at] === COLON ? at : end;
}
