import { InputError } from '#api';
import { isNumber, isWord, nameKey } from '#cells';
import { isPosition } from '../columns.js';
import { holdsNumbers } from '../dense/column-type.js';
import type { Clues } from './clues.js';
import { topOfList } from './list-top.js';
import {
  isCounting,
  isPaddedTitle,
  mayBeNames,
  namesOrData,
  omitsRowNames,
  whyNoTitle,
  withoutMark,
} from './preamble.js';
import { faultAt, isWhole, keyOf, usedWidth } from './sample.js';
import type { Row, Sample, Top } from './sample.js';

const TOP_ROWS = 100;
const TYPING_ROWS = 100;

export function findTop(sample: Sample, clues: Clues): Top {
  const { path, comments, rows } = sample;
  const { headerLine, list } = clues;
  if (isMatrixMarket(sample)) return { lastLine: rows[0]!.line };
  if (headerLine === 0) return { lastLine: 0 };
  if (headerLine !== undefined) {
    const header = [...comments, ...rows].find(({ line }) => line === headerLine);
    if (!header) throw new InputError(`${path}: --header-line is ${headerLine}, but no row starts on that line`);
    return isTitle(header, sample, clues) ? { lastLine: headerLine } : under(header);
  }
  const top = namedTop(sample, clues) ?? (list ? topOfList(sample, clues, list) : topOfTable(sample, clues));
  if (top.header) return top;

  const [first, ...rest] = rows.filter(({ line }) => line > top.lastLine);
  const verdict =
    first &&
    mayBeNames(
      first,
      rest.filter(({ text }) => text !== first.text),
      list !== undefined,
    );
  if (verdict === 'names') return under(first!);
  if (verdict === 'either') throw namesOrData(path, first!, top.lastLine);
  return top;
}

export function isMatrixMarket({ comments, rows }: Pick<Sample, 'comments' | 'rows'>): boolean {
  return /^%+ ?MatrixMarket\s/i.test((comments[0] ?? rows[0])!.text);
}

/** `--header-line` also skips a title or a size line, which names nothing. */
function isTitle(line: Row, sample: Sample, { list, label, columns }: Clues): boolean {
  const { rows, separator, width } = sample;
  const chosen = [label ?? [], columns ?? []].flat().filter((name) => !isPosition(name) || Number(name) > width);
  if (line.cells.some((cell) => chosen.map(nameKey).includes(nameKey(cell)))) return false;
  if (list && (list.ragged || (line.cells.every(isWhole) && !isCounting(line.cells)))) return true;
  if (separator === ' ' && withoutMark(line, sample).cells.length > width + (list ? 1 : 0)) return true;
  const below = rows.find((row) => row.line > line.line);
  return (
    !!below &&
    line.cells.length < usedWidth(below) &&
    !omitsRowNames(line, sample) &&
    !whyNoTitle(line, below, separator)
  );
}

function under(header: Row): Top {
  return { header, lastLine: header.line };
}

/** The row with the names of the precedent. Names that could be data are believed only at the very top. */
function namedTop({ comments, rows }: Sample, { list, precedent, namesColumns }: Clues): Top | undefined {
  if (list || !precedent) return undefined;
  const top = [...comments, ...rows].slice(0, precedent.needed.every(isNumber) ? 1 : TOP_ROWS);
  const header = top.find(({ cells }) => namesColumns(cells));
  return header && under(header);
}

function topOfTable(sample: Sample, { columns, label, precedent }: Clues): Top {
  const top = topByNumbers(sample, columns);
  const hasLabel = ({ cells }: Row) => label !== undefined && cells.some((cell) => nameKey(cell) === nameKey(label));
  if (top.header && hasLabel(top.header)) return top;
  const isUnnamed = /^column\d+$/i.test(precedent?.needed[0] ?? label ?? '');
  if (top.header && (isUnnamed || isPosition(label ?? '')) && mayBeData(top.header, sample)) {
    const lastLine = sample.rows.findLast(({ line }) => line < top.header!.line)?.line ?? 0;
    if (!isUnnamed) throw namesOrData(sample.path, top.header, lastLine);
    return { lastLine };
  }
  const first = sample.rows.find(({ line }) => line > top.lastLine);
  if (!top.header && first && hasLabel(first) && isWord(label!) && sample.rows.filter(hasLabel).length === 1)
    return under(first);
  // A long preamble may hold tables of its own, but the label tells which row is meant.
  const isNames = ({ cells }: Row) => cells.length >= sample.width && cells.every(isWord);
  const header = [...sample.comments, ...sample.rows].find(
    (row) =>
      hasLabel(row) &&
      isNames(withoutMark(row, sample)) &&
      (top.header ? withoutMark(row, sample).cells.length === sample.width : row.line <= top.lastLine),
  );
  return header ? under(header) : top;
}

/** The data starts with the first full row that has a number in a column of numbers. */
function topByNumbers(sample: Sample, columns: Clues['columns']): Top {
  const { path, rows, width, separator } = sample;
  const commented = sample.comments.findLast((row) => {
    const { cells } = withoutMark(row, sample);
    return usedWidth({ ...row, cells }) <= width && cells.length >= width && !cells.some(isNumber);
  });
  const table = rows.filter(({ cells }) => cells.length === width);
  const numeric = table[0]!.cells
    .map((_, index) => index)
    .filter((index) => holdsNumbers(spread(table.slice(table.length > 1 ? 1 : 0)).map(({ cells }) => cells[index]!)));
  const measured = ({ cells }: Row) => numeric.map((index) => cells[index] ?? '');
  // Such as "Survey,2024", right above the names.
  const isCaption = (row: Row, below?: Row) => measured(row).some(isWord) && below?.cells.every(isWord);
  const first = table.find((row, i) => measured(row).some(isNumber) && !isCaption(row, table[i + 1]));
  if (!first) return under(commented ?? table.find((row) => !isPaddedTitle(row, rows)) ?? table[0]!);

  const above = rows.slice(0, rows.indexOf(first));
  const widest = Math.max(...rows.slice(above.length).map(({ cells }) => cells.length));
  const candidates = above.filter(
    (row) =>
      row.cells.length >= usedWidth(first) &&
      usedWidth(withoutMark(row, sample)) <= widest &&
      measured(row).some(isWord) &&
      !(row.cells.length === width && measured(row).some(isNumber)) &&
      !isPaddedTitle(row, rows),
  );
  // A title that a spreadsheet padded with separators leaves most columns unnamed.
  const full = candidates.filter(({ cells }) => 2 * cells.filter(Boolean).length > usedWidth(first));
  // Of two full rows the upper is the header, so that a bad first row is reported and does not become the names.
  const header = full.findLast((row) => row.afterBlank) ?? full[0] ?? candidates.at(-1) ?? commented;
  if (header) return under(header);
  if (above.length === 1 && omitsRowNames(above[0]!, sample)) return under(above[0]!);

  const keys = new Set(first.cells.map(nameKey));
  const isName = (name: string) => !isPosition(name) || Number(name) > width || isCounting(first.cells);
  if (columns?.some(isName) && columns.every((name) => keys.has(nameKey(name)))) return under(first);
  const title = above.findLast((row) => row.cells.length !== width || isPaddedTitle(row, rows));
  if (!title) return { lastLine: 0 };
  // A short line that starts with a whole number may be the table's size, which the scan checks.
  const isSize = title === rows[0] && title.cells.length < width && isWhole(title.cells[0]);
  const isData = measured(title).some(isNumber) && !measured(title).some(isWord) && !isSize;
  const fix = isData ? 'correct the line, or delete it' : whyNoTitle(title, first, separator);
  if (fix) throw faultAt(path, title, `does not name the ${width} columns of line ${first.line}; ${fix}`);
  return { lastLine: title.line };
}

/** With no numbers to go by, the first row is the header, unless one of its words is also a value below. */
function mayBeData({ cells, line }: Row, { rows }: Sample): boolean {
  const below = rows.filter((row) => row.line > line && keyOf(row.cells) !== keyOf(cells));
  const recurs = (cell: string, i: number) => below.some((row) => row.cells[i] === cell);
  return cells.every(isWord) && cells.some(recurs) && !below.some((row) => row.cells.some(isNumber));
}

function spread(rows: readonly Row[]): Row[] {
  const step = Math.ceil(rows.length / TYPING_ROWS);
  return rows.filter((_, i) => i % step === 0);
}
