import { InputError } from '#api';
import { nameKey } from '../columns.js';
import { quote } from '../messages.js';
import { holdsNumbers, isNumber, isWord } from '../numbers.js';
import type { TableOptions } from '../table.js';
import { leadingComments, omitsRowNames, withoutMark } from './preamble.js';
import type { Row, Sample } from './sample.js';

const TYPING_ROWS = 100;

/** The row that names the columns, if one does. What stands above it is a title. */
export function findHeader(sample: Sample, { headerLine, columns, label }: TableOptions): Row | undefined {
  const { path, rows, width } = sample;
  if (headerLine === 0) return undefined;
  if (headerLine !== undefined) {
    const header = rows.find(({ line }) => line === headerLine);
    if (!header) throw new InputError(`${path}: --header-line is ${headerLine}, but no row starts on that line`);
    return header;
  }

  const header = detectHeader(sample, columns);
  const hasLabel = ({ cells }: Row) => cells.some((cell) => nameKey(cell) === nameKey(label!));
  if (label === undefined || !header || hasLabel(header)) return header;
  // A long preamble may hold tables of its own, but the label tells which row is meant.
  const isNames = ({ cells }: Row) => cells.length === width && cells.every(isWord);
  return rows.find((row) => hasLabel(row) && isNames(withoutMark(row, sample))) ?? header;
}

function detectHeader(sample: Sample, columns: TableOptions['columns']): Row | undefined {
  const { path, width } = sample;
  const comments = leadingComments(sample);
  const rows = sample.rows.slice(comments.length);
  const commented = comments.findLast((row) => {
    const { cells } = withoutMark(row, sample);
    return usedWidth({ ...row, cells }) <= width && cells.length >= width && !cells.some(isNumber);
  });
  const table = rows.filter(({ cells }) => cells.length === width);
  if (table.length === 0) return commented ?? rows[0];
  const numeric = table[0]!.cells
    .map((_, index) => index)
    .filter((index) => holdsNumbers(spread(table.slice(table.length > 1 ? 1 : 0)).map(({ cells }) => cells[index]!)));
  const measured = ({ cells }: Row) => numeric.map((index) => cells[index] ?? '');
  // Such as "Survey,2024", right above the names.
  const isCaption = (row: Row, below?: Row) => measured(row).some(isWord) && below?.cells.every(isWord);
  const first = table.find((row, i) => measured(row).some(isNumber) && !isCaption(row, table[i + 1]));
  if (!first) return commented ?? table[0];

  const above = rows.slice(0, rows.indexOf(first));
  const candidates = above.filter(
    (row) =>
      fits(row, first) && measured(row).some(isWord) && !(row.cells.length === width && measured(row).some(isNumber)),
  );
  // A title that a spreadsheet padded with separators leaves most columns unnamed.
  const full = candidates.filter(({ cells }) => 2 * cells.filter(Boolean).length > usedWidth(first));
  // Of two full rows the upper is the header, so that a bad first row is reported and does not become the names.
  const header = full.findLast((row) => row.afterBlank) ?? full[0] ?? candidates.at(-1) ?? commented;
  if (header) return header;
  if (above.length === 1 && omitsRowNames(above[0]!, sample)) return above[0];

  const keys = new Set(first.cells.map(nameKey));
  if (columns?.length && columns.every((name) => keys.has(nameKey(name)))) return first;
  const odd = above.findLast(({ cells }) => cells.length !== width);
  if (odd) {
    const fix = sample.separator === ',' ? 'set --separator ";" if the commas are decimal marks' : 'delete the line';
    throw new InputError(
      `${path}, line ${odd.line}: ${quote(odd.cells.join(sample.separator))} does not name the ${width} columns of ` +
        `line ${first.line}; name them all, or ${fix}`,
    );
  }
  if (couldBeNames(measured(first), table.slice(table.indexOf(first) + 1).map(measured))) {
    throw new InputError(
      `${path}, line ${first.line}: ${quote(first.cells.join(sample.separator))} could be names or data; ` +
        `set --header-line ${first.line} for names, or --header-line 0 for data`,
    );
  }
  return undefined;
}

function spread(rows: readonly Row[]): Row[] {
  const step = Math.ceil(rows.length / TYPING_ROWS);
  return rows.filter((_, i) => i % step === 0);
}

/** Separators at the end of a row do not count. */
export function usedWidth({ cells }: Row): number {
  return cells.findLastIndex(Boolean) + 1;
}

function fits(header: Row, row: Row): boolean {
  return header.cells.length >= usedWidth(row);
}

/** Years, or the 0, 1, 2 of an unnamed data frame, above rows of another kind. */
function couldBeNames(first: readonly string[], rest: readonly (readonly string[])[]): boolean {
  const isYear = (cell: string) => /^(19|20)\d\d$/.test(cell);
  if (first.length < 2 || rest.length === 0) return false;
  if (first.every(isYear)) return !rest.some((cells) => cells.every(isYear));
  const names = first[0] === '' ? first.slice(1) : first;
  if (!names.every((cell, i) => cell === String(i))) return false;
  return first.length > 2 || rest.some((cells) => cells.some((cell) => /[.,]/.test(cell)));
}
