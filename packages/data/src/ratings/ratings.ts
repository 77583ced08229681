import { InputError } from '#api';
import { NameIndex } from '../lists/name-index.js';
import { planList } from '../lists/plan-list.js';
import type { ListPart } from '../lists/plan-list.js';
import { readList } from '../lists/read-list.js';
import type { ListContext } from '../lists/read-list.js';
import { quote } from '../messages.js';
import type { TablePlanContext } from '../table.js';
import { decideRatings } from './layout.js';
import type { RatingsLayout, RatingsOptions } from './layout.js';

/** One partition's share of the ratings. Its other fields are the reader's own. */
export interface RatingsPart {
  /** What the first file's header calls the user and the item. It is plain JSON, to be stored with a model. */
  readonly schema: { readonly columns?: readonly string[] };
}

export interface Ratings {
  /** The names in this part, as `NameIndex` packs them. */
  readonly users: Uint8Array;
  readonly items: Uint8Array;
  /** For each rating, a position in `users` and in `items`. */
  readonly userOf: Uint32Array;
  readonly itemOf: Uint32Array;
  readonly values: Float64Array;
  /** How many rows `dropMissing` left out. */
  readonly dropped: number;
}

type Part = RatingsPart & ListPart<RatingsLayout> & { readonly dropMissing: boolean };

/** For a loader's `plan`: decides how to read lists of ratings, and splits them by lines. */
export async function planRatings(options: RatingsOptions, context: TablePlanContext): Promise<RatingsPart[]> {
  const { columns, label, dropMissing = false } = options;
  if (columns && columns.length !== 2 && (columns.length !== 3 || label !== undefined)) {
    throw new InputError('--columns must name two columns, the user and then the item; --label names the rating');
  }
  const parts = await planList(options, context, (file) => decideRatings(file, options, context.logger));
  const { header, indexes } = [...parts[0]!.layouts.values()][0]!;
  const schema = header ? { columns: indexes.slice(0, 2).map((index) => header[index]!) } : {};
  return parts.map((part): Part => ({ schema, dropMissing, ...part }));
}

export async function loadRatings(part: RatingsPart, context: ListContext): Promise<Ratings> {
  const { lines, dropMissing } = part as Part;
  const [users, items] = [new NameIndex(), new NameIndex()];
  const [userOf, itemOf] = [new Uint32Array(lines.rows), new Uint32Array(lines.rows)];
  const values = new Float64Array(lines.rows);
  let [rows, dropped] = [0, 0];

  await readList(part as Part, context, (row) => {
    const { indexes, format, least, most } = row.layout;
    const [user, item, rated] = [indexes[0]!, indexes[1]!, indexes[2]!];
    const value = row.number(rated, format);
    if (dropMissing && row.filled <= most && (Number.isNaN(value) || row.isEmpty(user) || row.isEmpty(item))) {
      dropped++;
      return;
    }
    if (row.filled > most || row.count < least) {
      const counts = `the row has ${row.filled} ${row.filled === 1 ? 'cell' : 'cells'}, and the others ${most}`;
      throw row.fault(`${counts}; correct it, and quote a cell that holds the separator`);
    }
    if (Number.isNaN(value)) {
      const problem = row.isEmpty(rated) ? 'the rating is missing' : `${quote(row.text(rated))} is not a number`;
      throw row.fault(`${problem}; correct it, or set --drop-missing`, rated);
    }
    userOf[rows] = row.name(user, 'user', users);
    itemOf[rows] = row.name(item, 'item', items);
    values[rows++] = value;
  });
  return {
    users: users.pack(),
    items: items.pack(),
    userOf: userOf.subarray(0, rows),
    itemOf: itemOf.subarray(0, rows),
    values: values.subarray(0, rows),
    dropped,
  };
}
