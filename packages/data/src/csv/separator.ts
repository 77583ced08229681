import { InputError } from '#api';
import { isNumber, quote } from '#cells';
import { SAMPLE_ROWS, holdsNumbers } from '../dense/column-type.js';
import type { Head } from '../text/head.js';
import { findRecords } from '../text/records.js';
import type { Clues } from './clues.js';
import { cut } from './sample.js';
import type { Sample } from './sample.js';

/** The less likely a mark is within a name or a number, the earlier it comes. */
const SEPARATORS = ['::', '\t', ';', ',', '|', ' '];
const ROWS = 100;
const SPACED_NUMBERS = /(^|\t)\s*\d+( +[-+]?[\d.]+)+\s*(\t|$)/;
const SPACED_DECIMAL_COMMA = /^([^\s,]+\s+){2}[-+]?\d+,\d+(\s[^,]*)?$/;

export function checkSeparator(separator: string | undefined): void {
  if (separator !== undefined && !/^([\t !#-~]|::)$/.test(separator)) {
    throw new InputError(`--separator must be "::" or one ASCII character other than a quote, not ${quote(separator)}`);
  }
}

/** The mark under which a row has the expected names; or else the best of those that part most rows. */
export function detectSeparator(head: Head, { namesColumns, list, comments, precedent }: Clues): string {
  const usual = precedent?.separator ?? ',';
  const sampleOf = (separator: string) => cut(head, { separator, comments }, ROWS);
  const isNamed = ({ comments: above, rows }: Sample) =>
    (list ? rows : [...above, ...rows]).some(({ cells }) => namesColumns(cells));
  const top = head.bytes.toString('latin1', 0, findRecords(head.bytes, { comments }, 1, head.whole, ROWS).end);
  const present = (marks: readonly string[]) => [...new Set(marks)].filter((mark) => top.includes(mark)).map(sampleOf);
  if (!list) {
    const plain = sampleOf(usual);
    if (precedent && isNamed(plain)) return usual;
    const others = present([',', ...SEPARATORS.slice(1), '::'].filter((mark) => mark !== usual));
    return leavesMostNumbers(
      [plain, ...others].filter(({ width }) => width > 1),
      plain,
    ).separator;
  }
  // A list's cells are names, so numbers tell nothing.
  const parting = present(SEPARATORS).filter(partsMostRows);
  const { separator = ' ', rows = [] } = (parting.length > 1 ? parting.find(isNamed) : undefined) ?? parting[0] ?? {};
  const mixesBlanks = separator === '\t' && rows.some(({ text }) => SPACED_NUMBERS.test(text));
  const found = mixesBlanks ? ' ' : separator;
  return list.separator?.(cut(head, { separator: ' ', comments }, SAMPLE_ROWS).rows, found) ?? found;
}

/** Of the rows that have any mark. The last is the least likely to be a title, so it breaks a tie. */
function partsMostRows({ rows, separator }: Sample): boolean {
  const marked = rows
    .map(({ text }) => text.replace(/"[^"]*"|\s[#%] .*|\s\{'.*/g, '_'))
    .map((text) => (SPACED_DECIMAL_COMMA.test(text) ? text.replace(',', '.') : text))
    .filter((text) => SEPARATORS.some((mark) => text.includes(mark)));
  const votes = [...marked, ...marked.slice(-1)];
  return votes.length === 0 || 2 * votes.filter((text) => text.includes(separator)).length > votes.length;
}

/** In `1,5;2,5` it is the semicolon. Failing that, the one that leaves the most rows alike. */
function leavesMostNumbers(parting: readonly Sample[], unparted: Sample): Sample {
  if (parting.length === 1 && parting[0] === unparted) return unparted;
  const scores = parting
    .map((sample) => {
      const alike = sample.rows.filter(({ cells }) => cells.length === sample.width);
      return { sample, digits: alike.flatMap(({ cells }) => cells.filter(isNumber)).join('').length, alike };
    })
    .filter(({ sample, digits }) => digits > 0 || ![' ', '::'].includes(sample.separator))
    .sort((a, b) => b.digits - a.digits || b.alike.length - a.alike.length);
  // Spaces also lie within text, and within 100 200, so they must do better than any other mark in both ways.
  const [best, marked] = [scores[0], scores.find(({ sample }) => sample.separator !== ' ')];
  if (marked) return (best!.digits > marked.digits && best!.alike.length > marked.alike.length ? best! : marked).sample;
  return best && !holdsNumbers(unparted.rows.map(({ cells }) => cells[0]!)) ? best.sample : unparted;
}
