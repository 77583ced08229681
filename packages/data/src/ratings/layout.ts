import { detectDecimal } from '../csv/decimal.js';
import { chooseColumns } from '../lists/choose-columns.js';
import { splitHeader } from '../lists/header.js';
import type { ListOptions, Role, SampleRow } from '../lists/options.js';
import { layoutOf } from '../lists/plan-list.js';
import type { ListFile, ListLayout } from '../lists/plan-list.js';
import { commonestWidth, detectSeparator, faultAt, isWhole, splitLines } from '../lists/sample.js';
import type { NumberFormat } from '../numbers.js';
import type { Notices } from '../table.js';

export interface RatingsOptions extends ListOptions {
  /** The column of ratings. `columns` names those of the user and the item. */
  label?: string | undefined;
  /** Detected if omitted. */
  decimal?: '.' | ',' | undefined;
  /** Leaves out the rows that lack a user, an item or a number for a rating, instead of failing. */
  dropMissing?: boolean | undefined;
}

export interface RatingsLayout extends ListLayout {
  readonly format: NumberFormat;
  /** The fewest and the most cells in a row. */
  readonly least: number;
  readonly most: number;
}

export const USER: Role = { name: 'user', usual: /^(user|customer|reviewer|member)(id|name)?$|^uid$/ };
export const ITEM: Role = { name: 'item', usual: /^(item|movie|product|book|song|film)(id)?$|^(iid|isbn|asin)$/ };
const RATING: Role = { name: 'rating', usual: /^(book)?(rating|score|stars)s?$/ };

const FLAGS = '--columns USER,ITEM and --label RATING';
// Seconds since 1970 passed this in 1973.
const LEAST_TIME = 1e8;

export function decideRatings(file: ListFile, options: RatingsOptions, logger: Notices): RatingsLayout | undefined {
  const { path, lines } = file;
  const { columns = [], headerLine } = options;
  const label = options.label ?? columns[2];
  const separator = options.separator ?? detectSeparator(lines);
  const roles = [USER, ITEM, RATING].map((role, i) => ({ ...role, given: i < 2 ? columns[i] : label }));
  const split = splitHeader(splitLines(lines, separator), { path, roles: roles.slice(0, 2), headerLine }, logger);
  const { header, rows } = split;
  if (rows.length === 0) return undefined;

  const width = header?.cells.length ?? commonestWidth(rows);
  if (width < 3) throw faultAt(path, header ?? rows[0]!, 'is not a user, an item and a rating; check --separator');
  const usualWidth = !header || header.cells.some((name) => /time|date/i.test(name)) ? 4 : 3;
  const indexes = chooseColumns(split, { path, roles, usualWidth, flags: FLAGS }, logger);
  const rated = indexes[2]!;
  if (!header && label === undefined) {
    if (rows.every(({ cells }) => Number(cells[rated]) >= LEAST_TIME)) {
      throw faultAt(path, rows[0]!, `has a time where the rating should be; choose by position with ${FLAGS}`);
    }
    if (separator === ',' && hasSplitDecimals(rows)) {
      const fix = 'quote ratings that have a decimal comma, or set --label 3';
      throw faultAt(path, rows[0]!, `could end in a time or in the rating's decimals; ${fix}`);
    }
  }

  const sample = { path, separator, width, rows: rows.map((row) => ({ ...row, start: 0, afterBlank: false })) };
  const format = { decimal: options.decimal ?? detectDecimal(sample, [rated]), chosen: options.decimal !== undefined };
  // A blank cell between spaces, or a decimal comma between commas, shifts the others: only the count can show it.
  const shifts = separator === ' ' || separator === ',';
  const [least, most] = shifts ? [width, width] : [0, header ? width : Math.max(width, 4)];
  return { ...layoutOf(split, separator, indexes), format, least, most };
}

function hasSplitDecimals(rows: readonly SampleRow[]): boolean {
  const fits = ({ cells }: SampleRow) => isWhole(cells[2] ?? '') && /^(0|00|5|25|50|75)$/.test(cells[3] ?? '');
  return rows.every(fits);
}
