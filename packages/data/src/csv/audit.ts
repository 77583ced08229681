import { quote } from '../messages.js';
import type { Notices } from '../table.js';
import type { Block } from '../text/records.js';
import { splitRecord } from './cells.js';
import type { Layout } from './layout.js';
import type { Row } from './sample.js';

const LF = 10;
const LAST_ROWS = 5;
const SUMMARY = /^((grand )?totals?|sum|mean|average)\W*$/i;

/** Looks over one file for rows that can be read, but perhaps not as they were meant. */
export class RowAudit {
  private last: { line: number; bytes: Buffer }[] = [];
  private swallowedAt?: number;

  constructor(private readonly layout: Layout) {}

  see({ bytes, records }: Block): void {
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

  /** `sample` has the file's first rows. */
  report(path: string, sample: readonly Row[], logger: Notices): void {
    if (this.swallowedAt) {
      logger.warn(
        `${path}, line ${this.swallowedAt}: a quote joins several lines into one row, though each could be a row; ` +
          'if they are, delete the quote or put its cell in quotes',
      );
    }
    for (const { line, bytes } of this.last) {
      const { cells } = splitRecord(bytes, this.layout.separator);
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
    const { separator, width } = this.layout;
    const firstEnd = record.indexOf(LF);
    if (firstEnd < 0 || (width < 3 && separator !== '\t')) return false;
    const isRow = (text: string) => text.split(separator).length === width;
    return isRow(record.toString('latin1', 0, firstEnd)) && record.toString('latin1').split('\n').every(isRow);
  }
}
