import type { RowWatch } from '../sink.js';
import type { Block } from '../text/records.js';
import { CellCursor } from './cell-cursor.js';
import { splitRecord } from './cells.js';
import type { Layout } from './layout.js';

const SPACE = 32;
const QUOTE = 34;

/** Shows the survey the rows that may hold a new category. Of the others, only the watched cells are looked at. */
export class CategoryWatch {
  private readonly cursor: CellCursor;
  /** By cell, up to the last that is watched. */
  private readonly memos: readonly (number | undefined)[];
  private readonly firstWatched: number;

  constructor(
    private readonly layout: Layout,
    private readonly survey: RowWatch,
  ) {
    const memos = new Map(survey.watched.map((field) => [layout.indexes[field]!, field]));
    this.cursor = new CellCursor(layout.separator);
    this.memos = Array.from({ length: Math.max(...memos.keys()) + 1 }, (_, cell) => memos.get(cell));
    this.firstWatched = Math.min(...memos.keys());
  }

  see({ path, bytes, records }: Block): void {
    const { layout, survey } = this;
    const fromEnd =
      layout.width - this.firstWatched < this.memos.length && layout.separator !== ' ' && !bytes.includes(QUOTE);
    for (const { start, end, line, blank } of records) {
      if (blank || (fromEnd && this.knownFromEnd(bytes, start, end)) || this.known(bytes, start, end)) continue;
      const { cells } = splitRecord(bytes.subarray(start, end), layout.separator);
      // The cursor, too, passes over the spaces that start a cell.
      const trimmed = cells.map((cell) => cell.replace(/^ +/, ''));
      if (cells.length >= layout.width) survey.see(trimmed, layout, () => `${path}, line ${line}`);
    }
  }

  private known(bytes: Buffer, start: number, end: number): boolean {
    const { cursor, memos } = this;
    for (let cell = 0, at = start; cell < memos.length; cell++) {
      at = cursor.step(bytes, at, end) + 1;
      if (at === 0) return false;
      const memo = memos[cell];
      if (memo !== undefined && (cursor.escaped || !this.survey.knows(memo, bytes, cursor.start, cursor.end)))
        return false;
    }
    return true;
  }

  /** A row that ends in a value has exactly the table's cells, or else is refused when it is loaded. */
  private knownFromEnd(bytes: Buffer, start: number, end: number): boolean {
    const { separator } = this.cursor;
    const last = bytes[end - 1]!;
    if (last === separator || last <= SPACE || last > 127) return false;
    for (let cell = this.layout.width - 1, stop = end; cell >= this.firstWatched; cell--) {
      if (stop < start) return false;
      let at = stop;
      while (at > start && bytes[at - 1] !== separator) at--;
      const memo = cell < this.memos.length ? this.memos[cell] : undefined;
      if (memo !== undefined && !this.survey.knows(memo, bytes, at, stop)) return false;
      stop = at - 1;
    }
    return true;
  }
}
