import { InputError } from '#api';
import { numberOf, quote } from '#cells';
import { textOf } from '../cell.js';
import { expandFiles } from '../expand-files.js';
import { NameIndex } from '../lists/name-index.js';
import { cluesFor } from '../lists/options.js';
import { PairSink } from '../lists/pair-sink.js';
import { Pairs } from '../lists/pairs.js';
import { planList, readList } from '../lists/plan-list.js';
import type { ListContext, ListPart } from '../lists/plan-list.js';
import { reusePlan } from '../reuse-plan.js';
import type { Binding } from '../sink.js';
import type { TablePlanContext } from '../table.js';
import { decideRatings, rolesOf } from './layout.js';
import type { RatingsOptions } from './layout.js';

/** One partition's share of the ratings. Its other fields are the reader's own. */
export interface RatingsPart {
  /** What the first file's header calls the user and the item. It is plain JSON, to be stored with a model. */
  readonly schema: { readonly columns?: readonly string[] };
}

/** The ratings of one partition. */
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

type Part = RatingsPart & ListPart & { readonly dropMissing: boolean };

/** For a loader's `plan`: decides how to read lists of ratings, and splits them by rows. */
export async function planRatings(options: RatingsOptions, context: TablePlanContext): Promise<RatingsPart[]> {
  const { columns, label, separator, headerLine, decimal, dropMissing = false } = options;
  if (columns && columns.length !== 2 && (columns.length !== 3 || label !== undefined)) {
    throw new InputError('--columns must name two columns, the user and then the item; --label names the rating');
  }
  const [paths, roles] = [await expandFiles(options.files, context.files), rolesOf(options)];
  const parts = await reusePlan(['ratings', columns, label, separator, headerLine, decimal], paths, context, (own) =>
    planList(paths, options, cluesFor(roles.slice(0, 2)), own, (file, matrix) =>
      decideRatings(file, matrix, roles, own.logger),
    ),
  );
  const { names } = parts.flatMap(({ forms }) => [...forms.values()])[0]!;
  const schema = names ? { columns: names.slice(0, 2) } : {};
  return parts.map((part): Part => ({ schema, dropMissing, ...part }));
}

/** For a loader's `load`: reads one part of the ratings. */
export async function loadRatings(descriptor: RatingsPart, context: ListContext): Promise<Ratings> {
  const part = descriptor as Part;
  const [users, items] = [new NameIndex(), new NameIndex()];
  const pairs = new Pairs([users, items], part.rows, true);
  const rules = { roles: ['user', 'item'], dropMissing: part.dropMissing, leastValue: -Infinity, valueOf } as const;
  await readList(
    part,
    context,
    (form) => new PairSink(pairs, { ...rules, mirror: form.matrix?.mirror ?? 0 }, form, context.logger),
  );
  const { count, firsts, seconds, values, dropped } = pairs;
  return {
    users: users.pack(),
    items: items.pack(),
    userOf: firsts.subarray(0, count),
    itemOf: seconds.subarray(0, count),
    values: values!.subarray(0, count),
    dropped,
  };
}

function valueOf(cell: unknown, { format }: Binding): number | string {
  const value = numberOf(cell, format);
  if (!Number.isNaN(value)) return value;
  const text = textOf(cell).trim();
  return `${text ? `${quote(text)} is not a number` : 'the rating is missing'}; correct it, or set --drop-missing`;
}
