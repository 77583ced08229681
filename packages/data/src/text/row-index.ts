import { crc32 } from 'node:zlib';
import type { Files } from '#api';
import { fileChanged, inspectFile } from '../byte-range.js';
import { MAX_MARKS, cutRows } from '../partition-count.js';
import type { AccessPoint, OnBlock } from './gzip.js';
import { readBlocks } from './records.js';
import type { Block, Syntax } from './records.js';
import type { Mark, Segment } from './segment.js';
import { readText } from './text-file.js';
import type { TextFile } from './text-file.js';

const MAX_POINTS = 512;
const MIN_SPACING_BYTES = 256 * 1024;
// Beyond this the points grow in number instead, which bounds the text that a part inflates in vain.
const MAX_SPACING_BYTES = 16 * 1024 * 1024;

/**
 * The places at which some text files, read one after another, can be cut. It marks every row, or every 2nd, 4th and
 * so on, to keep its memory bounded. Marks go by rows and not by bytes, so that line ends, quotes, blank rows,
 * compression and the division into files do not move a row to another partition.
 */
export class RowIndex {
  rows = 0;
  private stride = 1;
  private marks: Mark[] = [];
  private spacing = MIN_SPACING_BYTES;
  private points: { path: string; point: AccessPoint }[] = [];
  private readonly scanned: Segment[] = [];

  constructor(private readonly files: Files) {}

  /** Adds a file's rows, which begin at `first`, and shows them to `visit`. */
  async scan(
    file: TextFile,
    syntax: Syntax,
    visit?: (block: Block) => void,
    first = { start: file.start, line: 1 },
  ): Promise<void> {
    const { path, gzip } = file;
    const from = { offset: first.start, line: first.line, row: this.rows, checksum: 0 };
    let { offset, checksum } = from;
    const chunks = readText(this.files, file, offset, Infinity, this.pointsOf(path));
    for await (const block of readBlocks(chunks, { ...syntax, path, line: first.line })) {
      checksum = this.mark(block, offset, checksum);
      offset += block.bytes.length;
      visit?.(block);
    }
    if ((await inspectFile(path)).changedAtMs !== file.changedAtMs) throw fileChanged(path);
    this.scanned.push({ path, gzip, syntax, from, to: { offset, line: 0, row: this.rows, checksum } });
  }

  /** The segments of each of `count` parts. */
  cut(count: number): Segment[][] {
    const markAt = (row: number) => this.marks[row / this.stride]!;
    return cutRows(this.rows, count).map(({ start, end }) =>
      this.scanned
        .filter(({ from, to }) => Math.max(start, from.row) < Math.min(end, to.row))
        .map((whole) => {
          const from = start > whole.from.row ? markAt(start) : whole.from;
          const to = end < whole.to.row ? markAt(end) : whole.to;
          const near = this.points.findLast(({ path, point }) => path === whole.path && point.output <= from.offset);
          return { ...whole, from, to, point: near?.point };
        }),
    );
  }

  private mark({ bytes, records }: Block, offset: number, checksumBefore: number): number {
    let [checksum, summed] = [checksumBefore, 0];
    for (const { start, line, blank } of records) {
      if (blank || (this.rows++ & (this.stride - 1)) !== 0) continue;
      checksum = crc32(bytes.subarray(summed, start), checksum);
      summed = start;
      this.marks.push({ offset: offset + start, line, row: this.rows - 1, checksum });
      if (this.marks.length > MAX_MARKS) {
        this.marks = everyOther(this.marks);
        this.stride *= 2;
      }
    }
    return crc32(bytes.subarray(summed), checksum);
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
