import type { InputError } from '#api';
import { isNumber, isWord } from '#cells';
import { holdsNumbers } from '../dense/column-type.js';
import { faultAt, isWhole, usedWidth } from './sample.js';
import type { Row, Sample } from './sample.js';

/** So many numbers that count up, beside a word, are no row of data. */
const SURE_COUNT = 6;

/** Between spaces, a mark before the names would count as one of them: NumPy's `# x y`, or `Data: x y`. */
export function withoutMark(header: Row, { separator, width }: Sample): Row {
  const { cells } = header;
  const marked = separator === ' ' && cells.length === width + 1 && /^#+$|:$/.test(cells[0]!);
  return marked ? { ...header, cells: cells.slice(1) } : header;
}

/** R's write.table gives its row names no cell in the header. Between commas, a decimal comma is the likelier cause. */
export function omitsRowNames({ cells, line }: Row, { rows, separator, width }: Sample): boolean {
  if (separator === ',' || cells.length !== width - 1 || cells.length < 2 || !cells.every(isWord)) return false;
  const below = rows.filter((row) => row.line > line);
  if (!below.every((row) => row.cells.length === width && row.cells.at(-1))) return false;
  const names = below.map((row) => row.cells[0]!);
  return names.every((name, i) => name === String(i + 1)) || (names.every(isWord) && areDistinct(names));
}

/** The index that pandas and R write before the columns. */
export function isRowIndex(name: string | undefined, cells: readonly string[]): boolean {
  return (name === '' || name === 'Unnamed: 0') && cells.every((cell) => /^\d+$/.test(cell)) && areDistinct(cells);
}

/** A spreadsheet pads a title with separators. */
export function isPaddedTitle(row: Row, rows: readonly Row[]): boolean {
  const [text] = row.cells;
  if (row.cells.length < 2 || usedWidth(row) > 1 || !isWord(text!)) return false;
  return (
    (row.cells.length > 2 || text!.includes(' ')) &&
    !rows.some((other) => other.cells[0] === text && usedWidth(other) > 1)
  );
}

/** What to do about a line with too few cells that is likelier a faulty header than a title, if it is one. */
export function whyNoTitle(line: Row, data: Row, separator: string): string | undefined {
  const [names, { length }] = [line.cells.length, data.cells];
  if (names >= length || /\b\d/.test(line.text)) return undefined;
  const pairs = data.cells.filter((cell, i) => isWhole(cell) && /^-?\d+$/.test(data.cells[i - 1] ?? '')).length;
  if (separator === ',' && length <= 2 * names && pairs >= length - names) {
    return 'name them all, delete the line if it is a title, or set --separator ";" if the commas are decimal marks';
  }
  const isOneShort = names > 1 && names === length - 1 && separator !== ' ' && !data.afterBlank;
  return isOneShort ? 'name them all, or delete the line if it is a title' : undefined;
}

/** The 0, 1, 2 that pandas writes for columns with no names, perhaps after the empty name of its index. */
export function isCounting(cells: readonly string[], from = 0): boolean {
  return (cells[0] === '' ? cells.slice(1) : cells).every((cell, i) => cell === String(from + i));
}

/** Judges a first row of years, or of 0, 1, 2, by how unlike it the `rest` are. */
export function mayBeNames({ cells }: Row, rest: readonly Row[], isList: boolean): 'names' | 'either' | undefined {
  if (rest.length === 0) return undefined;
  const below = (i: number) => rest.map((row) => row.cells[i] ?? '');
  if (isCounting(cells) || isCounting(cells, 1)) {
    const recurs = (name: string) => isList && rest.some((row) => row.cells.includes(name));
    const isText = (i: number) =>
      below(i).some(isWord) && !below(i).some((cell) => isNumber(cell) || cell.startsWith('{'));
    if (cells.some((name, i) => name !== '' && isText(i) && !recurs(name))) return 'names';
  }
  if (isCounting(cells) && cells.length > 1) {
    if (cells[0] === '') return 'names';
    const unlike = isList
      ? rest.length > 1 && cells.some((_, i) => below(i).every(isFraction))
      : cells.length > 2 || rest.some((row) => row.cells.some(isFraction));
    return unlike ? 'either' : undefined;
  }
  // Such as Letter,1,2,3,4,5,6 or 0,1,2,label.
  const counts = cells.filter((cell) => !isWord(cell));
  const words = [...cells.keys()].filter((i) => isWord(cells[i]!));
  const isNew = (i: number) => !below(i).includes(cells[i]!);
  if (
    !isList &&
    words.length > 0 &&
    words.every(isNew) &&
    counts.length > 1 &&
    (isCounting(counts) || isCounting(counts, 1))
  ) {
    if (counts.length >= SURE_COUNT || words.some((i) => holdsNumbers(below(i)) && counts[0] === '0')) return 'names';
    if (isCounting(counts) && (counts.length > 2 || rest.some((row) => row.cells.some(isFraction)))) return 'either';
  }
  const isYear = (cell = '') => /^(19|20)\d\d$/.test(cell);
  const measured = [...cells.keys()].filter((i) => isNumber(cells[i]!));
  const hasYears = (row: Pick<Row, 'cells'>) => measured.every((i) => isYear(row.cells[i]));
  return !isList && measured.length > 1 && hasYears({ cells }) && !rest.some(hasYears) ? 'either' : undefined;
}

export function namesOrData(path: string, row: Row, lastLine: number): InputError {
  const fix = `set --header-line ${row.line} for a header or title, or --header-line ${lastLine} for data`;
  return faultAt(path, row, `could be names or data; ${fix}`);
}

function isFraction(cell: string): boolean {
  return /[.,]/.test(cell) && isNumber(cell);
}

function areDistinct(cells: readonly string[]): boolean {
  return new Set(cells).size === cells.length;
}
