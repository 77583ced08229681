import { InputError } from '#api';
import { nameKey } from '../columns.js';
import { quote } from '../messages.js';
import { isNumber, isWord } from '../numbers.js';
import type { Notices } from '../table.js';
import type { Role, SampleRow } from './options.js';
import { commonestWidth, faultAt } from './sample.js';

const TITLE_ROWS = 20;

export interface HeaderClues {
  readonly path: string;
  /** The columns of names. */
  readonly roles: readonly Role[];
  readonly headerLine: number | undefined;
  /** Whether rows may have any number of cells. */
  readonly ragged?: boolean;
  /** Whether a name is known from elsewhere. */
  readonly isName?: ((name: string) => boolean) | undefined;
}

export interface Split {
  readonly header: SampleRow | undefined;
  /** Those below the header and any title. */
  readonly rows: readonly SampleRow[];
}

export function isUsual({ usual, earlier }: Role, cell: string): boolean {
  const key = nameKey(cell);
  return usual.test(key.replace(/[^\p{L}\p{N}]/gu, '')) || (earlier !== undefined && key === nameKey(earlier));
}

/** Parts the data from what stands above it. Whatever it skips on less than a header's own words, it reports. */
export function splitHeader(all: readonly SampleRow[], clues: HeaderClues, logger: Notices): Split {
  const { path, roles, headerLine, ragged } = clues;
  if (headerLine !== undefined) {
    const header = all.find(({ line }) => line === headerLine);
    if (headerLine > 0 && !header) {
      throw new InputError(`${path}: --header-line is ${headerLine}, but that line is blank, a comment or absent`);
    }
    return { header, rows: all.filter(({ line }) => line > headerLine) };
  }

  const width = commonestWidth(all);
  const recurs = ({ cells, text }: SampleRow) => {
    const names = cells.slice(0, ragged ? undefined : roles.length).filter(isWord);
    const others = all.filter((row) => row.text !== text && (ragged || row.cells.length === cells.length));
    return names.some((name) => clues.isName?.(name) || others.some((row) => row.cells.includes(name)));
  };
  const top = all.slice(0, TITLE_ROWS);
  const lower = all.slice(all.length >> 1);
  const numeric = Array.from({ length: width }, (_, column) => column).filter(
    (column) => lower.filter(({ cells }) => isNumber(cells[column] ?? '')).length >= 0.75 * lower.length,
  );
  const hasNumbers = ({ cells }: SampleRow) => numeric.some((column) => isNumber(cells[column] ?? ''));
  const isCaption = (row: SampleRow) => {
    const words = row.cells.filter(isWord).length;
    if (row.cells.length === 1) return words === 1 && (numeric.length > 0 || (!ragged && width > 1));
    const unlike = ragged ? words > 1 : row.cells.length !== width && words > (numeric[0] ?? Infinity);
    return hasNumbers(row) ? unlike : numeric.some((column) => isWord(row.cells[column] ?? ''));
  };
  const skip = (rows: readonly SampleRow[]) => {
    for (const { line, text } of rows) {
      logger.warn(`${path}, line ${line}: skipped ${quote(text)} above the data; set --header-line 0 if it is data`);
    }
  };

  // Such as "Links from home to work".
  const isSentence = ({ cells, text }: SampleRow) => cells.length > width + 1 && !/[\t,;|]|::/.test(text);
  const named = top.findIndex((row) => namesColumns(row.cells, clues) && !isSentence(row));
  const above = top.slice(0, Math.max(named, 0));
  if (named >= 0 && !hasNumbers(top[named]!) && !above.some((row) => row.cells.length === width && recurs(row))) {
    if (numeric.length === 0 && recurs(top[named]!) && !roles[0]!.given) throw ambiguous(path, top[named]!);
    skip(above);
    return { header: top[named], rows: all.slice(named + 1) };
  }

  const first = Math.max(
    0,
    top.findIndex((row) => !isCaption(row) || recurs(row)),
  );
  const last = all[first - 1];
  skip(all.slice(0, first));
  const rows = all.slice(first);
  if (numeric.length === 0 && rows.length > 1 && !recurs(rows[0]!) && !looksLikeData(rows[0]!, rows[1]!)) {
    throw ambiguous(path, rows[0]!);
  }
  return { header: last && last.cells.length === width && !ragged ? last : undefined, rows };
}

function namesColumns(cells: readonly string[], { roles }: HeaderClues): boolean {
  return roles.every((role) =>
    cells.some((cell) => isWord(cell) && (isUsual(role, cell) || nameKey(cell) === nameKey(role.given ?? ''))),
  );
}

/** A header has words and no weight, and its names are not made to a pattern, as `P0417` and `http://a.org` are. */
function looksLikeData(first: SampleRow, second: SampleRow): boolean {
  if (!first.cells.some(isWord) || (first.cells.length === 3 && isNumber(first.cells[2]!))) return true;
  const [ours, theirs] = [first, second].map(({ cells }) => cells[0]!.replace(/\d+/g, '0').replace(/\/\/.*/, '//'));
  return ours === theirs && /[0/]/.test(ours!);
}

function ambiguous(path: string, row: SampleRow): InputError {
  const fix = `set --header-line ${row.line} for a header or title, or --header-line 0 for data`;
  return faultAt(path, row, `could be a header or data; ${fix}`);
}
