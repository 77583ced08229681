import { isNumber, isWord } from '#cells';
import type { Clues, ListClues } from './clues.js';
import { faultAt } from './sample.js';
import type { Row, Sample, Top } from './sample.js';

const TITLE_ROWS = 20;

/** A list may hold no numbers and need have no header, so words do not make one: a word that comes again is a name. */
export function topOfList({ path, rows, width, comments }: Sample, clues: Clues, list: ListClues): Top {
  const { ragged, nameCount, isName } = list;
  const recurs = ({ cells }: Row) => {
    const names = cells.slice(0, ragged ? undefined : nameCount).filter(isWord);
    const others = rows.filter(
      (row) => row.cells.join() !== cells.join() && (ragged || row.cells.length === cells.length),
    );
    return names.some((name) => isName?.(name) || others.some((row) => row.cells.includes(name)));
  };
  const top = rows.slice(0, TITLE_ROWS);
  const lower = rows.slice(rows.length >> 1).filter((row, i) => i === 0 || row.text !== rows[0]!.text);
  const numeric = Array.from({ length: width }, (_, column) => column).filter(
    (column) => lower.filter(({ cells }) => isNumber(cells[column] ?? '')).length >= 0.75 * lower.length,
  );
  const hasNumbers = ({ cells }: Row) => numeric.some((column) => isNumber(cells[column] ?? ''));
  const isCaption = (row: Row) => {
    const words = row.cells.filter(isWord).length;
    if (row.cells.length === 1) return words === 1 && (numeric.length > 0 || (!ragged && width > 1));
    const unlike = ragged ? words > 1 : row.cells.length !== width && words > (numeric[0] ?? Infinity);
    return hasNumbers(row) ? unlike : numeric.some((column) => isWord(row.cells[column] ?? ''));
  };
  const ambiguous = (row: Row, lastLine: number) => {
    const fix = `set --header-line ${row.line} for a header or title, or --header-line ${lastLine} for data`;
    return faultAt(path, row, `could be a header or data; ${fix}`);
  };

  // Such as "Links from home to work".
  const isSentence = ({ cells, text }: Row) => cells.length > width + 1 && !/[\t,;|]|::/.test(text);
  const named = top.find((row) => clues.namesColumns(row.cells) && !isSentence(row));
  const isBelowData = ({ line }: Row) =>
    top.some((row) => row.line < line && row.cells.length === width && recurs(row));
  // Two lines of numbers are more than a title or a size line.
  const late = rows.find((row) => row.cells.length === width && clues.namesColumns(row.cells));
  if (
    late &&
    rows.filter(
      ({ line, cells }) => line < late.line && cells.length === width && cells.slice(0, nameCount).every(isNumber),
    ).length > 1
  ) {
    throw faultAt(
      path,
      late,
      `names the columns below rows of data; move it to the top, or set --header-line ${late.line} to skip those`,
    );
  }
  if (named && !hasNumbers(named) && !isBelowData(named)) {
    if (numeric.length === 0 && recurs(named) && !clues.columns) throw ambiguous(named, 0);
    return { header: named, lastLine: named.line };
  }

  const first = Math.max(
    0,
    top.findIndex((row) => !isCaption(row) || recurs(row)),
  );
  const [last, row, next] = [rows[first - 1], rows[first]!, rows[first + 1]];
  const lastLine = last?.line ?? 0;
  const commented = comments.findLast(({ cells }) => cells.length === width && clues.namesColumns(cells));
  if (numeric.length === 0 && next && !commented && !recurs(row) && !looksLikeData(row, next)) {
    throw ambiguous(row, lastLine);
  }
  return { header: ragged ? undefined : last?.cells.length === width ? last : commented, lastLine };
}

/** A header has words and no weight, and its names are not made to a pattern, as `P0417` and `http://a.org` are. */
function looksLikeData({ cells }: Row, second: Row): boolean {
  if (!cells.some(isWord) || (cells.length === 3 && (isNumber(cells[2]!) || cells[2]!.startsWith('{')))) return true;
  const [ours, theirs] = [cells, second.cells].map(([name]) => name!.replace(/\d+/g, '0').replace(/\/\/.*/, '//'));
  return ours === theirs && /[0/]/.test(ours!);
}
