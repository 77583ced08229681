import { isNumber, quote } from '#cells';
import type { Notices } from '../table.js';
import { LF } from '../text/dialect.js';
import type { Block } from '../text/records.js';
import type { CellCursor } from './cells.js';
import { faultAt, isWhole } from './sample.js';
import type { Shape } from './shape.js';

const MIN_COUNTED_ROWS = 5;
const LAST_ROWS = 5;
const SUMMARY = /^((grand )?totals?|sum|mean|average)\W*$/i;

/** Looks over one file for rows that can be read, but perhaps not as they were meant. */
export class RowAudit {
  private last: { line: number; bytes: Buffer }[] = [];
  private swallowedAt?: number;
  private commented?: { line: number; text: string };

  constructor(
    private readonly shape: Shape,
    private readonly cursor: CellCursor,
  ) {}

  see({ bytes, records }: Block): void {
    for (const { start, end, line } of records.filter(({ blank }) => blank)) {
      if (this.commented || !this.cursor.comments[bytes[start]!]) continue;
      const text = bytes.toString('utf8', start, end);
      if (/^.[\p{L}\p{N}]/u.test(text)) this.commented = { line, text };
    }
    const last = [];
    for (let i = records.length - 1; i >= 0 && last.length < LAST_ROWS; i--) {
      const { start, end, line, blank } = records[i]!;
      if (!blank) last.unshift({ line, bytes: bytes.subarray(start, end) });
    }
    this.last = [...this.last, ...last].slice(-LAST_ROWS);

    // Where each record is one line, the line numbers prove it for all but the last.
    const plain = records.at(-1)!.line - records[0]!.line === records.length - 1;
    for (let i = plain ? records.length - 1 : 0; i < records.length && !this.swallowedAt; i++) {
      const { start, end, line } = records[i]!;
      if (records[i + 1]?.line !== line + 1 && this.holdsRows(bytes.subarray(start, end))) this.swallowedAt = line;
    }
  }

  report(path: string, logger: Notices): void {
    const sample = this.shape.rows;
    if (this.commented) {
      const { line, text } = this.commented;
      const fix = `put a name that starts with ${text[0]} in quotes`;
      logger.warn(`${path}, line ${line}: skipped ${quote(text)} and its like as comments; ${fix}`);
    }
    if (this.swallowedAt) {
      logger.warn(
        `${path}, line ${this.swallowedAt}: a quote joins several lines into one row, though each could be a row; ` +
          'if they are, delete the quote or put its cell in quotes',
      );
    }
    for (const { line, bytes } of this.last) {
      const { cells } = this.cursor.split(bytes, 0, bytes.length);
      // A word that other rows have too is a category.
      const isSummary = (cell: string, i: number) =>
        SUMMARY.test(cell) && !sample.some((row) => row.line !== line && row.cells[i] === cell);
      const word = cells.map((cell) => cell.trim()).find(isSummary);
      if (!word) continue;
      logger.warn(`${path}, line ${line}: ${quote(word)} is read as data; delete the row if it sums up the others`);
    }
  }

  /** Whether a record has several lines, each with the cells of a row. One comma a line is also common in prose. */
  private holdsRows(record: Buffer): boolean {
    const { separator, columns } = this.shape;
    const width = columns.length;
    const firstEnd = record.indexOf(LF);
    if (firstEnd < 0 || (width < 3 && separator !== '\t')) return false;
    const isRow = (text: string) => text.split(separator).length === width;
    return isRow(record.toString('latin1', 0, firstEnd)) && record.toString('latin1').split('\n').every(isRow);
  }
}

/** Some tables open with their numbers of rows and columns. Only the scan's `count` of rows can tell. */
export function checkSizeLine(path: string, { header, above, rows, columns }: Shape, count: number): void {
  if (header) return;
  const size = above.length === 1 && isWhole(above[0]!.cells[0]) && above[0]!.cells.length < columns.length && above[0];
  if (size && !size.cells.slice(0, 2).includes(String(count)) && size.cells.every(isWhole)) {
    throw faultAt(
      path,
      size,
      `does not name the ${columns.length} columns of line ${rows[0]!.line}; correct the line, or delete it`,
    );
  }
  const [length, width] = rows[0]!.cells.map(Number);
  // scikit-learn's files go on with the names of the classes.
  const fits = length === count - 1 && !rows[0]!.cells.slice(2).some(isNumber);
  // In a short table of whole numbers, a row may fit by chance.
  const standsOut = count > MIN_COUNTED_ROWS || (count > 2 && !rows.slice(1).some(({ cells }) => isWhole(cells[0])));
  if (fits && standsOut && (width === columns.length || width === columns.length - 1)) {
    throw faultAt(
      path,
      rows[0]!,
      "could be data or the table's size; delete the line, or set --header-line 0 for data",
    );
  }
}
