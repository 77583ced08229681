const TAB = 9;
const SPACE = 32;
const QUOTE = 34;

/** Steps over the cells of a record with no string made. Whatever is odd it leaves to the parser. */
export class CellCursor {
  /** The content of the cell last stepped over. */
  start = 0;
  end = 0;
  /** That content has quotes, which are still doubled. */
  escaped = false;
  readonly separator: number;
  private readonly alias: number;

  constructor(separator: string) {
    this.separator = separator.charCodeAt(0);
    this.alias = separator === ' ' ? TAB : this.separator;
  }

  /** Returns the place of the separator after the cell at `from`, or `end`, or -1 if there is no such plain cell. */
  step(bytes: Buffer, from: number, end: number): number {
    const { separator, alias } = this;
    const spaced = separator === SPACE;
    let at = from;
    while (at < end && (bytes[at] === SPACE || (spaced && bytes[at] === TAB))) at++;
    if (spaced ? at >= end : at > end) return -1;
    this.escaped = false;
    if (at === end || bytes[at] !== QUOTE) {
      this.start = at;
      while (at < end && bytes[at] !== separator && bytes[at] !== alias) at++;
      return (this.end = at);
    }
    this.start = ++at;
    for (; at < end; at++) {
      if (bytes[at] !== QUOTE) continue;
      if (at + 1 === end || bytes[at + 1] !== QUOTE) break;
      this.escaped = true;
      at++;
    }
    this.end = at++;
    if (!spaced) while (at < end && bytes[at] === SPACE) at++;
    return at === end || (at < end && bytes[at] === separator) ? at : -1;
  }
}
