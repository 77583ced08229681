import { InputError } from '#api';
import type { Logger } from '#api';
import { NameIndex } from '#data';
import type { Ratings } from '#data';
import { measureNumbers } from '../metrics/index.js';
import type { Measure, Verdict } from '../metrics/index.js';
import { rounded } from '../summary.js';
import { startsAlternation, widthOf } from './batch.js';
import type { Places, Request } from './batch.js';
import type { Settings } from './params.js';

export interface HeldOut {
  counts: { rows: number; dropped: number; unknown: number };
  measure: Measure;
}

/** Each side gets only its own names, so one whose ratings are all held out is unknown to the model. */
export function splitRatings(ratings: Ratings, marks: Uint8Array): { training: Ratings; heldOut: Ratings } {
  const select = (mark: number, dropped: number): Ratings => {
    const isMarked = (_: number, row: number) => marks[row] === mark;
    const [users, userOf] = renumber(ratings.users, ratings.userOf.filter(isMarked));
    const [items, itemOf] = renumber(ratings.items, ratings.itemOf.filter(isMarked));
    return { users, items, userOf, itemOf, values: ratings.values.filter(isMarked), dropped };
  };
  return { training: select(0, ratings.dropped), heldOut: select(1, 0) };
}

function renumber(packed: Uint8Array, positions: Uint32Array): [Uint8Array, Uint32Array] {
  const [names, used] = [NameIndex.unpack(packed), new NameIndex()];
  const renumbered = positions.map((position) => used.add(names[position]!));
  return [used.pack(), renumbered];
}

export function measureHeldOut(ratings: Ratings, places: Places, request: Request, params: Settings): HeldOut {
  const { userOf, itemOf, values, dropped } = ratings;
  const [users, items] = [request.users.factors, request.items.factors];
  const [{ rank, biases }, width] = [params, widthOf(params)];
  const predictions = new Float64Array(values.length);
  let unknown = 0;
  for (let i = 0; i < values.length; i++) {
    const user = places.users[userOf[i]!]! * width;
    const item = places.items[itemOf[i]!]! * width;
    const isKnown = user >= 0 && item >= 0;
    let prediction = biases || !isKnown ? request.mean : 0;
    if (biases) prediction += (user < 0 ? 0 : users[user + rank]!) + (item < 0 ? 0 : items[item + rank]!);
    if (isKnown) for (let j = 0; j < rank; j++) prediction += users[user + j]! * items[item + j]!;
    else unknown++;
    predictions[i] = prediction;
  }
  // Only a round that starts an alternation can be the last, whose verdict is printed.
  const measure = measureNumbers({ predictions, labels: values }, { brief: !startsAlternation(request.batch) });
  return { counts: { rows: values.length, dropped, unknown }, measure };
}

export function reportHeldOut({ rows, dropped, unknown }: HeldOut['counts'], params: Settings, logger: Logger): void {
  if (unknown === rows) throw new InputError('no held-out row has a user and an item of the training rows');
  if (dropped > 0) logger.warn(`dropped ${dropped} of ${rows + dropped} held-out rows that lack a value`);
  if (unknown === 0) return;
  const rating = `the mean rating${params.biases ? " plus the other's bias" : ''}`;
  logger.warn(`${unknown} of ${rows} held-out rows have an unknown user or item, and get ${rating}`);
}

export function warnIfUseless({ metrics, baseline }: Verdict, { biases }: Settings, logger: Logger): void {
  const [ours, theirs] = [metrics.rmse!, baseline!.metrics.rmse!];
  if (ours < theirs) return;
  const fix = biases ? 'raise --l2, or gather more ratings of each user and item' : 'add --biases';
  logger.warn(
    `the held-out RMSE, ${rounded(ours)}, is no better than always answering the mean, ${rounded(theirs)}; ${fix}`,
  );
}
