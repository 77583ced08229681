import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { crc32 } from 'node:zlib';
import { InputError } from '#api';
import type { Files } from '#api';
import { fileChanged } from '../byte-range.js';
import type { Syntax } from './dialect.js';
import { readBlocks } from './records.js';
import type { Block } from './records.js';
import { readText } from './text-file.js';
import type { TextSource } from './text-file.js';

/** The CRC-32 of a file's rows before an offset, which a reader carries on to a later one. */
export interface Checkpoint {
  readonly offset: number;
  readonly checksum: number;
}

/** A place between two records. */
export interface Mark {
  readonly offset: number;
  readonly line: number;
  /** How many rows lie before it, in all files. */
  readonly row: number;
  /** The checkpoints around it. */
  readonly span: { readonly start: Checkpoint; readonly end: Checkpoint };
}

/** The rows that one part takes from one file. */
export interface Segment extends TextSource {
  readonly syntax: Syntax;
  readonly from: Mark;
  readonly to: Mark;
  /** The lines that the plan found to be no rows. */
  readonly omitted: readonly number[];
}

export async function readSegment(segment: Segment, files: Files, visit: (block: Block) => void): Promise<void> {
  const { path, syntax, from } = segment;
  const omitted = new Set(segment.omitted);
  try {
    for await (const block of readBlocks(checkedText(segment, files), { ...syntax, path, line: from.line })) {
      if (omitted.size > 0) for (const record of block.records) record.blank ||= omitted.has(record.line);
      visit(block);
    }
  } catch (error) {
    // In a file that has changed, the range may start mid-row, and the fault found would not be in the file.
    if (error instanceof InputError) await finished(Readable.from(checkedText(segment, files)).resume());
    throw error;
  }
}

/** A checksum for each mark would slow the plan, so this reads from the checkpoint before the segment to the one after. */
async function* checkedText(segment: Segment, files: Files): AsyncGenerator<Buffer> {
  const { path, from, to } = segment;
  let { offset, checksum } = from.span.start;
  for await (const chunk of readText(files, segment, offset, to.span.end.offset)) {
    checksum = crc32(chunk, checksum);
    yield chunk.subarray(Math.max(0, from.offset - offset), Math.max(0, to.offset - offset));
    offset += chunk.length;
  }
  if (checksum !== to.span.end.checksum) throw fileChanged(path);
}
