import { nameKey } from '../columns.js';
import { SAMPLE_ROWS } from '../dense/reader.js';
import { holdsNumbers, isNumber } from '../numbers.js';
import { splitRecord } from './cells.js';
import { endlessRow, findRecords } from '../text/records.js';
import type { Head } from '../text/text-file.js';
import type { Precedent } from './precedent.js';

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

const SEPARATORS = [',', '\t', ';', '|'];
const SEPARATOR_ROWS = 100;

export function sampleOf(head: Head, separator?: string, precedent?: Precedent): Sample {
  const sample = cut(head, separator ?? detectSeparator(head, precedent), SAMPLE_ROWS);
  if (sample.unclosedAt) throw endlessRow(head.path, sample.unclosedAt);
  if (sample.rows.length === 0 && !head.whole) throw endlessRow(head.path, 1);
  return sample;
}

/** The first row that holds all these names. Names that could be data are believed only at the very top. */
export function namingRow({ rows }: Sample, names: readonly string[]): Row | undefined {
  const keys = names.map(nameKey);
  return rows.slice(0, names.every(isNumber) ? 1 : SEPARATOR_ROWS).find(({ cells }) => {
    const present = new Set(cells.map(nameKey));
    return keys.every((key) => present.has(key));
  });
}

/** The separator that leaves the most text as numbers: in `1,5;2,5` the semicolon. Failing that, the most rows alike. */
function detectSeparator(head: Head, precedent?: Precedent): string {
  const usual = precedent?.separator;
  if (usual && namingRow(cut(head, usual, SEPARATOR_ROWS), precedent.needed)) return usual;
  const score = (separator: string) => {
    const { rows, width } = cut(head, separator, SEPARATOR_ROWS);
    const alike = width > 1 ? rows.filter(({ cells }) => cells.length === width) : [];
    const numbers = alike.flatMap(({ cells }) => cells.filter(isNumber));
    return { separator, digits: numbers.join('').length, alike: alike.length, rows };
  };
  const scores = [...new Set([usual ?? ',', ...SEPARATORS])].map(score);
  const best = scores.sort((a, b) => b.digits - a.digits || b.alike - a.alike)[0]!;
  // Spaces are the last resort, since they also lie within text, and within 100 200.
  const isSpaced = best.alike === 0 && !holdsNumbers(best.rows.map(({ cells }) => cells[0]!)) && score(' ').digits > 0;
  return isSpaced ? ' ' : best.separator;
}

function cut({ path, start: offset, bytes: text, whole }: Head, separator: string, limit: number): Sample {
  const { records, end, line: nextLine } = findRecords(text, { separator }, 1, whole);
  const rows: Row[] = [];
  for (const [i, { start, end: stop, line, blank }] of records.entries()) {
    if (rows.length === limit) break;
    if (blank) continue;
    const cells = splitRecord(text.subarray(start, stop), separator).cells.map((cell) => cell.trim());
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
