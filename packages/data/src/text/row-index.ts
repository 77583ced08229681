import { crc32 } from 'node:zlib';
import type { Files } from '#api';
import { fileChanged, inspectFile } from '../byte-range.js';
import { MAX_MARKS, cutRows } from '../partition-count.js';
import type { Cut } from '../partition-count.js';
import type { RecordSpan, Syntax } from './dialect.js';
import type { AccessPoint, OnBlock } from './gzip.js';
import { readBlocks } from './records.js';
import type { Block } from './records.js';
import type { Checkpoint, Mark, Segment } from './segment.js';
import { readText } from './text-file.js';
import type { TextFile } from './text-file.js';

const SPAN_BYTES = 16 * 1024;
const MAX_POINTS = 512;
const MIN_SPACING_BYTES = 256 * 1024;
// Beyond this the points grow in number instead, which bounds the text that a part inflates in vain.
const MAX_SPACING_BYTES = 16 * 1024 * 1024;

/**
 * The places at which some text files, read one after another, can be cut. It marks every row, or every 2nd, 4th and
 * so on, to keep its memory bounded. Marks go by rows and not by bytes, so that line ends, quotes, blank rows,
 * compression and the division into files do not move a row to another partition.
 */
export class RowIndex<Form extends { readonly syntax: Syntax }> {
  rows = 0;
  private stride = 1;
  private marks: (Mark | undefined)[] = [];
  private spacing = MIN_SPACING_BYTES;
  private points: { path: string; point: AccessPoint }[] = [];
  private readonly scanned: (Segment & Form)[] = [];

  constructor(private readonly files: Files) {}

  /**
   * Adds a file's rows, which begin at `first`, and shows them to `visit`. `omit` finds those that are none.
   * The file's segments get the fields of `form`.
   */
  async scan(
    file: TextFile,
    form: Form,
    visit?: (block: Block) => void,
    first = { start: file.start, line: 1 },
    omit?: (block: Block) => RecordSpan[],
  ): Promise<void> {
    const { path, gzip } = file;
    let end = { offset: first.start, checksum: 0 };
    const from = { offset: first.start, line: first.line, row: this.rows, span: { start: end, end } };
    const omitted: number[] = [];
    const chunks = readText(this.files, file, first.start, Infinity, this.pointsOf(path));
    for await (const block of readBlocks(chunks, { ...form.syntax, path, line: first.line })) {
      for (const record of omit?.(block) ?? []) {
        record.blank = true;
        omitted.push(record.line);
      }
      end = this.mark(block, end);
      visit?.(block);
    }
    if ((await inspectFile(this.files, path)).modifiedMs !== file.modifiedMs) throw fileChanged(path);
    const to = { offset: end.offset, line: Number.MAX_SAFE_INTEGER, row: this.rows, span: { start: end, end } };
    this.scanned.push({ ...form, path, gzip, omitted, from, to });
  }

  /** Counts a row before the next file's, which no part will get. */
  skip(): void {
    if (this.rows++ % this.stride === 0) this.addMark(undefined);
  }

  cut(count: number): Cut<Segment & Form>[] {
    const markAt = (row: number) => this.marks[row / this.stride]!;
    return cutRows(this.rows, count, (start, end) =>
      this.scanned
        .filter(({ from, to }) => Math.max(start, from.row) < Math.min(end, to.row))
        .map((whole) => {
          const from = start > whole.from.row ? markAt(start) : whole.from;
          const to = end < whole.to.row ? markAt(end) : whole.to;
          const near = this.points.findLast(
            ({ path, point }) => path === whole.path && point.output <= from.span.start.offset,
          );
          const omitted = whole.omitted.filter((line) => line >= from.line && line < to.line);
          return { ...whole, from, to, omitted, point: near?.point };
        }),
    );
  }

  private mark({ bytes, records }: Block, start: Checkpoint): Checkpoint {
    const spans: Mark['span'][] = [];
    let end = start;
    for (let at = 0; at < bytes.length; at += SPAN_BYTES) {
      const part = bytes.subarray(at, at + SPAN_BYTES);
      spans.push({
        start: end,
        end: (end = { offset: end.offset + part.length, checksum: crc32(part, end.checksum) }),
      });
    }
    for (const { start: at, line, blank } of records) {
      if (blank || (this.rows++ & (this.stride - 1)) !== 0) continue;
      this.addMark({ offset: start.offset + at, line, row: this.rows - 1, span: spans[Math.floor(at / SPAN_BYTES)]! });
    }
    return end;
  }

  private addMark(mark: Mark | undefined): void {
    if (this.marks.push(mark) <= MAX_MARKS) return;
    this.marks = everyOther(this.marks);
    this.stride *= 2;
  }

  private pointsOf(path: string): OnBlock {
    let last = 0;
    return (output, capture) => {
      if (output - last < this.spacing) return;
      last = output;
      this.points.push({ path, point: capture() });
      if (this.points.length > MAX_POINTS && this.spacing < MAX_SPACING_BYTES) {
        this.points = everyOther(this.points);
        this.spacing *= 2;
      }
    };
  }
}

function everyOther<T>(items: readonly T[]): T[] {
  return items.filter((_, i) => i % 2 === 0);
}
