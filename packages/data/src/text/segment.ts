import { crc32 } from 'node:zlib';
import { InputError } from '#api';
import type { Files } from '#api';
import { fileChanged } from '../byte-range.js';
import type { Syntax } from './dialect.js';
import { readBlocks } from './records.js';
import type { Block } from './records.js';
import { readText } from './text-file.js';
import type { TextSource } from './text-file.js';

/** A place between two records. */
export interface Mark {
  readonly offset: number;
  readonly line: number;
  /** How many rows lie before it, in all files. */
  readonly row: number;
  /** The CRC-32 of the file's rows before it, which a reader carries on to the next mark. */
  readonly checksum: number;
}

/** The rows that one part takes from one file. */
export interface Segment extends TextSource {
  readonly syntax: Syntax;
  readonly from: Mark;
  readonly to: Mark;
  /** The lines that the plan found to be no rows. */
  readonly omitted: readonly number[];
}

export function rowsIn(segments: readonly Segment[]): number {
  return segments.reduce((rows, { from, to }) => rows + to.row - from.row, 0);
}

export async function readSegment(segment: Segment, files: Files, visit: (block: Block) => void): Promise<void> {
  const { path, syntax, from, to } = segment;
  const omitted = new Set(segment.omitted);
  let { checksum } = from;
  try {
    const chunks = readText(files, segment, from.offset, to.offset);
    for await (const block of readBlocks(chunks, { ...syntax, path, line: from.line })) {
      checksum = crc32(block.bytes, checksum);
      if (omitted.size > 0) for (const record of block.records) record.blank ||= omitted.has(record.line);
      visit(block);
    }
  } catch (error) {
    // In a file that has changed, the range may start mid-row, and the fault found would not be in the file.
    throw error instanceof InputError && !(await isIntact(segment, files)) ? fileChanged(path) : error;
  }
  if (checksum !== to.checksum) throw fileChanged(path);
}

async function isIntact(segment: Segment, files: Files): Promise<boolean> {
  const { from, to } = segment;
  let { checksum } = from;
  for await (const chunk of readText(files, segment, from.offset, to.offset)) checksum = crc32(chunk, checksum);
  return checksum === to.checksum;
}
