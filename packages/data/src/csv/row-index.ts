import { crc32 } from 'node:zlib';
import type { Block } from './records.js';

/** A place between two records. */
export interface Mark {
  readonly offset: number;
  readonly line: number;
  /** How many rows lie before it. */
  readonly row: number;
  /** The CRC-32 of the table's bytes before it, which a reader carries on to the next mark. */
  readonly checksum: number;
}

export interface RowIndex {
  /** Evenly spaced in rows; the last is the end of the file. */
  readonly marks: readonly Mark[];
  readonly lastRow?: { readonly line: number; readonly bytes: Buffer };
}

const MAX_MARKS = 32_768;

/**
 * Marks every row, or every 2nd, 4th and so on, to keep its memory bounded. Marks go by rows and not by bytes, so
 * that line ends, quotes and blank rows do not move a row to another partition.
 */
export async function indexRows(blocks: AsyncIterable<Block>, start: number): Promise<RowIndex> {
  let marks: Mark[] = [];
  let lastRow: RowIndex['lastRow'];
  let [offset, row, checksum, stride] = [start, 0, 0, 1];
  for await (const { bytes, records } of blocks) {
    let summed = 0;
    for (const { start: at, line, blank } of records) {
      if (blank || row++ % stride !== 0) continue;
      checksum = crc32(bytes.subarray(summed, at), checksum);
      summed = at;
      marks.push({ offset: offset + at, line, row: row - 1, checksum });
      if (marks.length > MAX_MARKS) {
        marks = marks.filter((_, i) => i % 2 === 0);
        stride *= 2;
      }
    }
    checksum = crc32(bytes.subarray(summed), checksum);
    offset += bytes.length;
    const last = records.findLast(({ blank }) => !blank);
    if (last) lastRow = { line: last.line, bytes: bytes.subarray(last.start) };
  }
  marks.push({ offset, line: 0, row, checksum });
  return { marks, lastRow };
}
