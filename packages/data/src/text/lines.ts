import type { Files } from '#api';
import { partitionCount } from '../partition-count.js';
import type { TablePlanContext } from '../table.js';
import { findRecords } from './records.js';
import type { Block } from './records.js';
import { RowIndex } from './row-index.js';
import { readSegment, rowsIn } from './segment.js';
import type { Segment } from './segment.js';
import { openText, readHead } from './text-file.js';

export type LineBlock = Block;

export interface LinePart {
  /** Its lines that are neither blank nor comments. */
  readonly rows: number;
  readonly segments: readonly Segment[];
}

export interface LineOptions {
  /** The characters that start a comment line. */
  comments?: string;
  /** How many numbers a line takes in memory, which bears on the default count of parts. */
  valuesPerLine?: number;
  /** Sees every block, in order. */
  scan?: (block: LineBlock) => void;
}

/** Cuts text files, plain or gzipped, into parts of nearly equal numbers of lines. */
export async function planLines(
  paths: readonly string[],
  context: TablePlanContext,
  { comments, valuesPerLine = 1, scan }: LineOptions = {},
): Promise<LinePart[]> {
  const index = new RowIndex(context.files);
  for (const path of paths) await index.scan(await openText(context.files, path), { comments }, scan);
  const parts = index.cut(partitionCount(index.rows, valuesPerLine, context));
  return parts.map((segments) => ({ rows: rowsIn(segments), segments }));
}

export async function readLines(
  { segments }: Pick<LinePart, 'segments'>,
  files: Files,
  visit: (block: LineBlock) => void,
): Promise<void> {
  for (const segment of segments) await readSegment(segment, files, visit);
}

/** The first lines that are neither blank nor comments. */
export async function headLines(
  path: string,
  files: Files,
  limit: number,
  comments?: string,
): Promise<{ text: string; line: number }[]> {
  const { bytes, whole } = await readHead(files, await openText(files, path));
  return findRecords(bytes, { comments }, 1, whole)
    .records.filter(({ blank }) => !blank)
    .slice(0, limit)
    .map(({ start, end, line }) => ({ text: bytes.toString('utf8', start, end), line }));
}
