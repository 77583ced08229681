import { InputError } from '#api';
import { nameKey, quote } from '#cells';
import { SAMPLE_ROWS } from '../dense/column-type.js';
import type { Syntax } from '../text/dialect.js';
import type { Head } from '../text/head.js';
import { endlessRow, findRecords } from '../text/records.js';
import { CellCursor } from './cells.js';

export interface Row {
  /** Its first byte in the file. */
  readonly start: number;
  readonly line: number;
  readonly afterBlank: boolean;
  readonly text: string;
  /** Trimmed. */
  readonly cells: readonly string[];
}

export type CsvSyntax = Syntax & { readonly separator: string };

/** The first rows of a file, from which everything about its form is decided. */
export interface Sample {
  readonly path: string;
  readonly separator: string;
  /** The commonest number of cells in a row. */
  readonly width: number;
  /** Those above the first row. */
  readonly comments: readonly Row[];
  readonly rows: readonly Row[];
  /** The line of a row that the file ends within. */
  readonly unclosedAt?: number | undefined;
}

export function sampleOf(head: Head, syntax: CsvSyntax): Sample {
  const sample = cut(head, syntax, SAMPLE_ROWS);
  if (sample.unclosedAt) throw endlessRow(head.path, sample.unclosedAt);
  if (sample.rows.length === 0 && !head.whole) throw endlessRow(head.path, 1);
  return sample;
}

/** A syntax with comments is that of a list, whose rows may differ in length: their empty last cells do not count. */
export function cut({ path, start: offset, bytes, whole }: Head, syntax: CsvSyntax, limit: number): Sample {
  const { separator } = syntax;
  const isList = syntax.comments !== undefined;
  const { records, end: readTo, line: nextLine } = findRecords(bytes, syntax, 1, whole, limit);
  const cursor = new CellCursor(syntax);
  const [comments, rows]: [Row[], Row[]] = [[], []];
  for (const [i, { start, end, line, blank }] of records.entries()) {
    const text = bytes.toString('utf8', start, end).trim();
    // In a table only the top has comments, and a lone # between separators is a column's name.
    const mark = rows.length === 0 && (isList ? /^[#%]+/ : /^#([\s#]|$)/).exec(text);
    if (blank && !mark) continue;
    const from = mark && isList ? bytes.indexOf(mark[0], start) + mark[0].length : start;
    const cells = cursor.split(bytes, from, end).cells.map((cell) => cell.trim());
    while (isList && cells.at(-1) === '') cells.pop();
    const isComment = mark && (isList || cells[0] !== '#' || separator === ' ');
    const row = { start: offset + start, line, afterBlank: records[i - 1]?.blank ?? false, text, cells };
    if (isComment) comments.push(row);
    else if (cells.length > 0) rows.push(row);
  }
  const unclosedAt = whole && readTo < bytes.length && records.filter(({ blank }) => !blank).length < limit;
  const width = commonestWidth(rows, isList);
  return { path, separator, width, comments, rows, unclosedAt: unclosedAt ? nextLine : undefined };
}

/** A tie goes to the wider rows, or to the `later` ones. */
export function commonestWidth(rows: readonly Row[], later: boolean): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows.toReversed()) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || (later ? 0 : b[0] - a[0]))[0]?.[0] ?? 0;
}

/** Separators at the end of a row do not count. */
export function usedWidth({ cells }: Row): number {
  return cells.findLastIndex(Boolean) + 1;
}

export function isWhole(cell: string | undefined): boolean {
  return /^\d+$/.test(cell ?? '');
}

export function faultAt(path: string, { line, text }: Pick<Row, 'line' | 'text'>, problem: string): InputError {
  return new InputError(`${path}, line ${line}: ${quote(text)} ${problem}`);
}

/** What two spellings of a line of names have in common. */
export function keyOf(cells: readonly string[], sorted = false): string {
  const keys = cells.map(nameKey);
  while (keys.at(-1) === '') keys.pop();
  return (sorted ? keys.sort() : keys).join('\n');
}

/** Where the data of a file starts. All above it is a header, titles and comments. */
export interface Top {
  readonly header?: Row | undefined;
  /** The last line that is not data. */
  readonly lastLine: number;
}
