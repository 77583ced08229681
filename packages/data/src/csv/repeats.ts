import { isNumber, quote } from '#cells';
import type { Notices } from '../table.js';
import type { RecordSpan } from '../text/dialect.js';
import type { Block } from '../text/records.js';
import type { CellCursor } from './cells.js';
import { faultAt, isWhole, keyOf, usedWidth } from './sample.js';
import type { Shape } from './shape.js';

const MASK = 0xffff;
/** ASCII letters in lower case, digits, and 0 for all else. */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) =>
  /[a-z\d]/i.test(String.fromCharCode(byte)) ? byte | 32 : 0,
);

/** Finds where the header and its titles come again, as they do in files that were joined end to end. */
export class Repeats {
  private readonly keys = new Set<string>();
  private readonly header?: { readonly key: string; readonly sorted: string; readonly mayBeData: boolean };
  /** Marks the hashes of their words' beginnings. A row's first bytes nearly always rule it out. */
  private readonly words = new Uint8Array(MASK + 1).fill(1, 0, 1);
  private told = false;

  constructor(
    private readonly shape: Shape,
    private readonly cursor: CellCursor,
    private readonly logger: Notices,
  ) {
    const { header, names, comments, above, columns } = shape;
    const titles = above.filter((row) => usedWidth(row) !== columns.length || !row.cells.some(isNumber));
    const lines = [...comments, ...titles].filter((row) => row !== header).map(({ cells }) => cells);
    for (const cells of lines) if (!this.mayBeData(cells)) this.keys.add(keyOf(cells));
    const named = header?.cells ?? names;
    if (named) this.header = { key: keyOf(named), sorted: keyOf(named, true), mayBeData: this.mayBeData(named) };
    for (const word of [...lines, named ?? []]
      .flat()
      .join(' ')
      .match(/[a-z\d]+/gi) ?? []) {
      let hash = 0;
      for (const byte of Buffer.from(word)) this.words[(hash = nextHash(hash, byte))] = 1;
    }
  }

  find({ path, bytes, records }: Block): RecordSpan[] {
    if (!this.header && this.keys.size === 0) return [];
    const found: RecordSpan[] = [];
    for (const record of records) {
      const { start, end, line, blank } = record;
      if (blank || !hasOnly(this.words, bytes, start, end)) continue;
      if (this.isRepeat(path, bytes.subarray(start, end), line)) found.push(record);
    }
    return found;
  }

  private isRepeat(path: string, bytes: Buffer, line: number): boolean {
    const { header } = this;
    const { cells } = this.cursor.split(bytes, 0, bytes.length);
    const [key, text] = [keyOf(cells), bytes.toString()];
    if (key !== header?.key) {
      if (keyOf(cells, true) !== header?.sorted || header.mayBeData || this.mayBeData(cells)) return this.keys.has(key);
      const fix = 'split the file there, and name both parts';
      throw faultAt(path, { line, text }, `names the columns in another order than the header; ${fix}`);
    }
    // Above numbers there is no doubt to tell of.
    if (!this.told && (header.mayBeData || !this.shape.rows[0]!.cells.some(isNumber))) {
      const what = header.mayBeData ? 'is read as data; delete it if it is none' : 'is skipped';
      this.logger.warn(`${path}, line ${line}: ${quote(text)} repeats the header, and ${what}`);
      this.told = true;
    }
    return !header.mayBeData;
  }

  /** Whether each cell is like one that another row has in its column. */
  private mayBeData(cells: readonly string[]): boolean {
    if (cells.length === 1 && this.shape.columns.length === 1 && /^\D$/.test(cells[0]!)) return true;
    const own = keyOf(cells, true);
    const isLike = (cell: string, other = '') =>
      isNumber(cell) && !/^(19|20)\d\d$/.test(cell) ? (isWhole(cell) ? isWhole : isNumber)(other) : other === cell;
    return cells.every((cell, i) =>
      this.shape.rows.some((row) => isLike(cell, row.cells[i]) && keyOf(row.cells, true) !== own),
    );
  }
}

function nextHash(hash: number, byte: number): number {
  return (hash * 131 + FOLDED[byte]!) & MASK;
}

function hasOnly(starts: Uint8Array, bytes: Buffer, start: number, end: number): boolean {
  for (let at = start, hash = 0; at < end; at++) {
    hash = FOLDED[bytes[at]!] ? nextHash(hash, bytes[at]!) : 0;
    if (!starts[hash]) return false;
  }
  return true;
}
