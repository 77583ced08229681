import { InputError } from '#api';
import { quote } from '../messages.js';
import { LineCells } from './line-cells.js';
import type { SampleRow } from './options.js';

export type Line = Omit<SampleRow, 'cells'>;

/** The less likely a mark is within a name or a number, the earlier it comes. */
const SEPARATORS = ['::', '\t', ';', ',', '|', ' '];
const SPACED_NUMBERS = /^\d+([ \t]+[-+]?[\d.]+)+$/;
const SPACED_DECIMAL_COMMA = /^\s*([^\s,]+\s+){2}[-+]?\d+,\d+(\s[^,]*)?$/;

export function checkSeparator(separator: string | undefined): void {
  if (separator !== undefined && !/^([\t !#-~]|::)$/.test(separator)) {
    throw new InputError(`--separator must be "::" or one ASCII character other than a quote, not ${quote(separator)}`);
  }
}

/** The first mark that most lines have, of the lines that have any. */
export function detectSeparator(lines: readonly Line[]): string {
  const marked = lines
    .map(({ text }) => text.replace(/"[^"]*"|\s[#%] .*|\s\{'.*/g, '_').trim())
    .map((text) => (SPACED_DECIMAL_COMMA.test(text) ? text.replace(',', '.') : text))
    .filter((text) => SEPARATORS.some((mark) => text.includes(mark)));
  // The last line is the least likely to be a title, so it breaks a tie.
  const votes = [...marked, ...marked.slice(-1)];
  const separator = SEPARATORS.find((mark) => 2 * votes.filter((text) => text.includes(mark)).length > votes.length);
  const mixesBlanks = marked.some((text) => text.split('\t').some((cell) => SPACED_NUMBERS.test(cell.trim())));
  return separator === undefined || (separator === '\t' && mixesBlanks) ? ' ' : separator;
}

/** A line with a stray quote counts as one cell: it is a title, or is reported when the file is read. */
export function splitLines(lines: readonly Line[], separator: string): SampleRow[] {
  const splitter = new LineCells(separator);
  return lines
    .map(({ line, text }) => {
      const bytes = Buffer.from(text);
      return { line, text, cells: splitter.split(bytes, 0, bytes.length) ? splitter.texts() : [text] };
    })
    .filter(({ cells }) => cells.length > 0);
}

export function commonestWidth(rows: readonly SampleRow[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows.toReversed()) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

export function isWhole(cell: string): boolean {
  return /^\d+$/.test(cell);
}

export function faultAt(path: string, { line, text }: Line, problem: string): InputError {
  return new InputError(`${path}, line ${line}: ${quote(text.trim())} ${problem}`);
}
