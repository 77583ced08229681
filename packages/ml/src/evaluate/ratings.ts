import { InputError } from '#api';
import type { Context, PlanContext } from '#api';
import { NameIndex, loadRatings, planRatings } from '#data';
import type { RatingsPart } from '#data';
import type { AlsResult, Model } from '#predict';
import { columnsOf, knows, rate } from '#predict/kinds/als.js';
import { measureNumbers } from '../metrics/index.js';
import type { EvaluateParams } from './params.js';
import type { Scored } from './scored.js';

export async function planRatingsParts(
  { schema }: Model<'als'>,
  context: PlanContext<EvaluateParams>,
): Promise<RatingsPart[]> {
  const { file, columns, label, dropMissing, separator, decimal, headerLine } = context.params;
  const stray = (['weight', 'format', 'indexBase'] as const).find((name) => context.params[name] !== undefined);
  if (stray) throw new InputError(`"${stray}" does not apply to ratings; leave it out`);
  const options = { files: [file].flat(), columns, label, dropMissing, separator, decimal, headerLine };
  const trained = columns ? undefined : columnsOf(schema);
  if (!trained) return planRatings(options, context);
  // Files that lack the training file's columns, as those with no header do, are read as training would read them.
  return planRatings({ ...options, columns: trained }, context).catch((error: unknown) => {
    if (error instanceof InputError) return planRatings(options, context);
    throw error;
  });
}

export async function scoreRatingsPart(result: AlsResult, part: RatingsPart, context: Context): Promise<Scored> {
  const { userOf, itemOf, values, dropped, ...packed } = await loadRatings(part, context);
  const [users, items] = [NameIndex.unpack(packed.users), NameIndex.unpack(packed.items)];
  let strangers = 0;
  const predictions = values.map((_, row) => {
    const [user, item] = [users[userOf[row]!]!, items[itemOf[row]!]!];
    if (!knows(result, user, item)) strangers++;
    return rate(result, user, item);
  });
  const counts = { rows: values.length, dropped, strangers };
  return { measure: measureNumbers({ predictions, labels: values }), counts, droppedBy: [] };
}
