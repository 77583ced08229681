import { InputError } from '#api';
import type { MapContext, MapFunction } from '#api';
import type { Ratings } from '#data';
import { rowOf } from '../matrix.js';
import { countNames, occurrences, placeNames } from '../names/tally.js';
import type { Tally } from '../names/tally.js';
import { offsetsOf } from './batch.js';
import type { Batch, Side, SideName } from './batch.js';
import { Solver, groupRatings } from './equations.js';
import type { Groups } from './equations.js';
import { ratingsFromRows } from './in-memory.js';
import type { Settings } from './params.js';

export interface AlsData {
  training: Ratings;
  heldOut?: Ratings | undefined;
}

/** The first round has none, and takes the census. */
export interface Request extends Record<SideName, Side> {
  batch: Batch;
  l2: number;
  /** The prediction for a user or an item without factors. */
  mean: number;
}

export type SideTally = Tally<'ratings' | 'partitions'>;

export interface Answer {
  users?: SideTally;
  items?: SideTally;
  census?: { rows: number; dropped: number; sum: number; squares: number };
  /** Of the factors in the request, as is `heldOut`. */
  squaredError?: number;
  heldOut?: { rows: number; dropped: number; unknown: number; squaredError: number } | undefined;
  /** Laid out by `offsetsOf`. */
  output?: Float64Array;
}

type Places = Record<SideName, Int32Array>;

export class AlsMapper implements MapFunction<Request | null, Answer, unknown, Settings> {
  private data?: AlsData;
  private places?: Places;
  private heldOutPlaces?: Places;
  private readonly groups: Partial<Record<SideName, Groups>> = {};

  map(request: Request | null, context: MapContext<unknown, Settings>): Answer {
    const { training, heldOut } = (this.data ??= dataOf(context));
    if (!request) return takeCensus(training);

    const { rank } = context.params;
    const { batch, l2 } = request;
    const { side } = batch;
    const other = side === 'users' ? 'items' : 'users';
    const places = (this.places ??= placesOf(training, request));
    const [own, others] = side === 'users' ? [training.userOf, training.itemOf] : [training.itemOf, training.userOf];
    const groups = (this.groups[side] ??= groupRatings(own, others, training.values, places[side].length));
    const solver = new Solver(rank, groups, request[other].factors, places[other]);

    const { factors, shared } = request[side];
    const offsets = offsetsOf(batch, request[side], rank);
    const output = new Float64Array(offsets.at(-1)!);
    let squaredError = 0;
    places[side].forEach((place, group) => {
      solver.solution.set(rowOf(factors, place, rank));
      squaredError += solver.squaredError(group);
      if (place < batch.from || place >= batch.to) return;
      solver.gather(group);
      output.set(
        shared[place] ? solver.equations : solver.solve(l2 * solver.count(group)),
        offsets[place - batch.from],
      );
    });
    if (!heldOut) return { squaredError, output };
    this.heldOutPlaces ??= placesOf(heldOut, request);
    return { squaredError, output, heldOut: score(heldOut, this.heldOutPlaces, request, rank) };
  }
}

function dataOf({ data, partition, params }: MapContext<unknown, Settings>): AlsData {
  if (partition.descriptor) return data as AlsData;
  if (params.validate) throw new InputError("`validate` needs `file`; with `data`, use the saved model's predict()");
  return { training: ratingsFromRows(data, partition.index, params.dropMissing) };
}

function takeCensus({ users, items, userOf, itemOf, values, dropped }: Ratings): Answer {
  const tally = (names: Uint8Array, positions: Uint32Array) => {
    const ratings = occurrences(positions, countNames(names));
    return { names, counts: { ratings, partitions: new Float64Array(ratings.length).fill(1) } };
  };
  const sum = values.reduce((total, value) => total + value, 0);
  const squares = values.reduce((total, value) => total + value * value, 0);
  const census = { rows: values.length, dropped, sum, squares };
  return { users: tally(users, userOf), items: tally(items, itemOf), census };
}

function placesOf(ratings: Ratings, { users, items }: Request): Places {
  return { users: placeNames(ratings.users, users.names), items: placeNames(ratings.items, items.names) };
}

function score({ userOf, itemOf, values, dropped }: Ratings, places: Places, request: Request, rank: number) {
  const [users, items] = [request.users.factors, request.items.factors];
  let [unknown, squaredError] = [0, 0];
  for (let i = 0; i < values.length; i++) {
    const user = places.users[userOf[i]!]!;
    const item = places.items[itemOf[i]!]!;
    let error = values[i]!;
    if (user < 0 || item < 0) {
      unknown++;
      error -= request.mean;
    } else for (let j = 0; j < rank; j++) error -= users[user * rank + j]! * items[item * rank + j]!;
    squaredError += error * error;
  }
  return { rows: values.length, dropped, unknown, squaredError };
}
