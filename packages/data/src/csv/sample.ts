import { InputError } from '#api';
import type { Files } from '#api';
import { readRange } from '../byte-range.js';
import { isNumber } from '../numbers.js';
import { splitRecord } from './cells.js';
import { endlessRow, findRecords } from './records.js';

export interface Row {
  /** Its first byte in the file. */
  readonly start: number;
  readonly line: number;
  readonly afterBlank: boolean;
  /** Trimmed. */
  readonly cells: readonly string[];
}

/** The first rows of a file, from which everything about its form is decided. */
export interface Sample {
  readonly path: string;
  readonly separator: string;
  /** The commonest number of cells in a row. */
  readonly width: number;
  readonly rows: readonly Row[];
  /** The line of a row that the file ends within. */
  readonly unclosedAt?: number;
}

interface Head {
  readonly path: string;
  readonly bytes: Buffer;
  readonly whole: boolean;
}

const SEPARATORS = [',', '\t', ';', '|'];
const BOM = Buffer.from('\ufeff');
const HEAD_BYTES = 1024 * 1024;
const HEAD_LINES = 16;
const MAX_HEAD_BYTES = 64 * 1024 * 1024;
const SAMPLE_ROWS = 1000;
const SEPARATOR_ROWS = 100;

export async function readSample(files: Files, path: string, size: number, separator?: string): Promise<Sample> {
  const head = await readHead(files, path, size);
  const firstLine = head.bytes.toString('utf8', 0, 512).split(/[\r\n]/, 1)[0]!;
  if (firstLine.includes('\0')) {
    throw new InputError(`${path} is not UTF-8 text; unpack it if it is compressed, or save it as "CSV UTF-8"`);
  }
  const sample = cut(head, separator ?? detectSeparator(head), SAMPLE_ROWS);
  if (sample.unclosedAt) throw endlessRow(path, sample.unclosedAt);
  if (sample.rows.length === 0) throw head.whole ? new InputError(`${path} is empty`) : endlessRow(path, 1);
  return sample;
}

// Very long rows make the head longer.
async function readHead(files: Files, path: string, size: number): Promise<Head> {
  const chunks: Buffer[] = [];
  let [length, lines] = [0, 0];
  for await (const chunk of readRange(files, { path, start: 0, end: Math.min(size, MAX_HEAD_BYTES) })) {
    chunks.push(chunk);
    length += chunk.length;
    if (lines < HEAD_LINES) lines += chunk.toString('latin1').split(/\r\n?|\n/, HEAD_LINES + 1).length - 1;
    if (length >= HEAD_BYTES && lines >= HEAD_LINES) break;
  }
  return { path, bytes: Buffer.concat(chunks), whole: length === size };
}

/** The separator that leaves the most text as numbers: in `1,5;2,5` the semicolon. Failing that, the most rows alike. */
function detectSeparator(head: Head): string {
  const scores = SEPARATORS.map((separator) => {
    const { rows, width } = cut(head, separator, SEPARATOR_ROWS);
    const alike = width > 1 ? rows.filter(({ cells }) => cells.length === width) : [];
    const numbers = alike.flatMap(({ cells }) => cells.filter(isNumber));
    return { separator, digits: numbers.join('').length, alike: alike.length };
  });
  return scores.sort((a, b) => b.digits - a.digits || b.alike - a.alike)[0]!.separator;
}

function cut({ path, bytes, whole }: Head, separator: string, limit: number): Sample {
  const offset = bytes.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0;
  const text = bytes.subarray(offset);
  const { records, end, line: nextLine } = findRecords(text, separator.charCodeAt(0), 1, whole);
  const rows: Row[] = [];
  for (const [i, { start, line, blank }] of records.entries()) {
    if (rows.length === limit) break;
    if (blank) continue;
    const cells = splitRecord(text.subarray(start, records[i + 1]?.start ?? end), separator).map((cell) => cell.trim());
    rows.push({ start: offset + start, line, afterBlank: records[i - 1]?.blank ?? false, cells });
  }
  const unclosedAt = whole && end < text.length ? nextLine : undefined;
  return { path, separator, width: commonestWidth(rows), rows, unclosedAt };
}

function commonestWidth(rows: readonly Row[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}
