import type { Files } from '#api';
import { inspectFile, readBytes, readRange } from '../byte-range.js';
import { gunzip } from './gzip.js';
import type { AccessPoint, OnBlock } from './gzip.js';
import type { Head } from './head.js';
import { refuseOtherFormats } from './other-formats.js';

/** Where text comes from. Offsets always count the text's bytes, also in a compressed file. */
export interface TextSource {
  readonly path: string;
  readonly gzip: boolean;
  /** Where to begin inflating, if not at the start. */
  readonly point?: AccessPoint;
}

export interface TextFile extends TextSource {
  readonly modifiedMs: number;
  /** The first byte after any byte-order mark. */
  readonly start: number;
  /** The first few thousand characters. */
  readonly top: string;
}

const BOM = Buffer.from('\ufeff');
const TOP_BYTES = 4096;
const HEAD_BYTES = 1024 * 1024;
const HEAD_LINES = 16;
const MAX_HEAD_BYTES = 64 * 1024 * 1024;

export async function openText(files: Files, path: string): Promise<TextFile> {
  const { modifiedMs } = await inspectFile(files, path);
  const gzip = (await readBytes(files, { path, start: 0, end: 2 })).toString('hex') === '1f8b';
  const chunks: Buffer[] = [];
  for await (const chunk of readText(files, { path, gzip }, 0, TOP_BYTES)) chunks.push(chunk);
  const top = Buffer.concat(chunks);
  refuseOtherFormats(path, top);
  const start = top.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0;
  return { path, gzip, modifiedMs, start, top: top.toString('utf8', start) };
}

export function readText(
  files: Files,
  source: TextSource,
  start: number,
  end = Infinity,
  onBlock?: OnBlock,
): AsyncGenerator<Buffer> {
  const { path, gzip, point } = source;
  if (!gzip) return readRange(files, { path, start, end });
  const chunks = gunzip(readRange(files, { path, start: point?.input ?? 0, end: Infinity }), path, point, onBlock);
  const skipped = point?.output ?? 0;
  return slice(chunks, start - skipped, end - skipped);
}

async function* slice(chunks: AsyncIterable<Buffer>, start: number, end: number): AsyncGenerator<Buffer> {
  let at = 0;
  for await (const chunk of chunks) {
    if (at + chunk.length > start) yield chunk.subarray(Math.max(0, start - at), end - at);
    at += chunk.length;
    if (at >= end) return;
  }
}

/** About a megabyte, or more if the lines are very long. */
export async function readHead(files: Files, file: TextFile): Promise<Head> {
  const chunks: Buffer[] = [];
  let [length, lines, whole] = [0, 0, true];
  for await (const chunk of readText(files, file, file.start)) {
    whole = length < MAX_HEAD_BYTES && (length < HEAD_BYTES || lines < HEAD_LINES);
    if (!whole) break;
    chunks.push(chunk);
    length += chunk.length;
    if (lines < HEAD_LINES) lines += chunk.toString('latin1').split(/\r\n?|\n/, HEAD_LINES + 1).length - 1;
  }
  return { path: file.path, start: file.start, bytes: Buffer.concat(chunks), whole };
}
