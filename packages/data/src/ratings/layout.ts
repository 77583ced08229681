import { InputError } from '#api';
import { quote } from '#cells';
import { faultAt, isWhole } from '../csv/sample.js';
import type { Row } from '../csv/sample.js';
import type { OpenFile } from '../dense/reader.js';
import { FOLDER } from '../folder-columns.js';
import { chooseColumns, hasNames, isWeight } from '../lists/choose-columns.js';
import type { Matrix } from '../lists/matrix-market.js';
import type { ListOptions, Role } from '../lists/options.js';
import type { Use } from '../lists/plan-list.js';
import type { Notices } from '../table.js';

/** Which lists of ratings to read, and how. */
export interface RatingsOptions extends ListOptions {
  /** The column of ratings. `columns` names those of the user and the item. */
  label?: string | undefined;
  /** Detected if omitted. */
  decimal?: '.' | ',' | undefined;
  /** Leaves out the rows that lack a user, an item or a number for a rating, instead of failing. */
  dropMissing?: boolean | undefined;
}

export const USER: Role = { name: 'user', usual: /^(user|customer|reviewer|member)(id|name)?$|^uid$/ };
export const ITEM: Role = { name: 'item', usual: /^(item|movie|product|book|song|film)(id)?$|^(iid|isbn|asin)$/ };
const RATING: Role = { name: 'rating', usual: /^(book)?(rating|score|stars)s?$/ };

const FLAGS = '--columns USER,ITEM and --label RATING';
// Seconds since 1970 passed this in 1973.
const LEAST_TIME = 1e8;

export function rolesOf({ columns = [], label }: RatingsOptions): Role[] {
  return [USER, ITEM, RATING].map((role, i) => ({ ...role, given: i < 2 ? columns[i] : (label ?? columns[2]) }));
}

export function decideRatings(
  file: OpenFile,
  matrix: Matrix | undefined,
  roles: readonly Role[],
  logger: Notices,
): Use {
  const { path, text, columns } = file;
  if (matrix && matrix.values !== 1) {
    throw new InputError(
      `${path} has no ratings, since its matrix is ${matrix.values ? 'complex' : 'a pattern'}; write real values`,
    );
  }
  if (text && columns.length < 3) {
    throw faultAt(path, text.header ?? text.rows[0]!, 'is not a user, an item and a rating; check --separator');
  }
  const isTimed = !hasNames(file) || columns.some(({ name, type }) => /time|date/i.test(name) || type === 'times');
  const indexes = chooseColumns(file, { roles, usualWidth: isTimed ? 4 : 3, flags: FLAGS }, logger);
  const weight = columns.find((column) => isWeight(column) && !indexes.includes(column.index));
  if (weight) logger.warn(`${path}: the column ${quote(weight.name)} is not used, since all ratings weigh the same`);
  if (!text) return { indexes, valued: true };

  const { names, separator, rows } = text;
  if (!names && !matrix && roles[2]!.given === undefined) {
    if (rows.every(({ cells }) => Number(cells[indexes[2]!]) >= LEAST_TIME)) {
      throw faultAt(path, rows[0]!, `has a time where the rating should be; choose by position with ${FLAGS}`);
    }
    if (separator === ',' && hasSplitDecimals(rows)) {
      const fix = 'quote ratings that have a decimal comma, or set --label 3';
      throw faultAt(path, rows[0]!, `could end in a time or in the rating's decimals; ${fix}`);
    }
  }
  // A blank cell between spaces, or a decimal comma between commas, shifts the others: only the count can show it.
  const shifts = separator === ' ' || separator === ',';
  const width = columns.filter(({ type }) => type !== FOLDER).length;
  const most = shifts || text.header ? width : Math.max(width, 4);
  const expected = `, and the others ${most}; correct it, and quote a cell that holds the separator`;
  const check = (count: number) => {
    if (text.above.includes(text.header!) || !isSizeLine(rows, count)) return;
    const fix = `set --header-line ${rows[0]!.line} to skip it, or --header-line 0 for a rating`;
    const doubt = faultAt(path, rows[0]!, `could be a rating or the numbers of users, items and ratings; ${fix}`);
    if (rows.slice(1).every(({ cells }) => Number(cells[2]) < count - 1)) throw doubt;
    logger.warn(doubt.message);
  };
  return { indexes, valued: true, rows: { least: shifts ? width : 0, most, expected }, check };
}

function hasSplitDecimals(rows: readonly Row[]): boolean {
  return rows.every(({ cells }) => isWhole(cells[2]) && /^(0|00|5|25|50|75)$/.test(cells[3] ?? ''));
}

function isSizeLine([first, ...rest]: readonly Row[], count: number): boolean {
  const [users, items, ratings] = first!.cells.map(Number);
  const within = ({ cells }: Row) => Number(cells[0]) <= users! && Number(cells[1]) <= items!;
  return first!.cells.length === 3 && ratings === count - 1 && count > 3 && rest.every(within);
}
