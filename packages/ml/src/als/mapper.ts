import { InputError } from '#api';
import type { MapContext, MapFunction } from '#api';
import type { Ratings } from '#data';
import { rowsOfFiles } from '../hold-out/params.js';
import { rowOf } from '../matrix.js';
import { countNames, occurrences, placeNames } from '../names/tally.js';
import { offsetsOf, widthOf } from './batch.js';
import type { Places, Request } from './batch.js';
import { Solver, groupRatings } from './equations.js';
import type { Groups } from './equations.js';
import { measureHeldOut } from './held-out.js';
import type { HeldOut } from './held-out.js';
import { ratingsFromRows } from './in-memory.js';
import type { Settings } from './params.js';
import type { SideName, SideTally } from './sides.js';

export interface AlsData {
  training: Ratings;
  heldOut?: Ratings | undefined;
}

export interface Answer {
  users?: SideTally;
  items?: SideTally;
  census?: { rows: number; usable: number; dropped: number; sum: number; squares: number };
  /** Of the factors in the request, as is `heldOut`. */
  squaredError?: number;
  heldOut?: HeldOut | undefined;
  /** Laid out by `offsetsOf`. */
  output?: Float64Array;
}

export class AlsMapper implements MapFunction<Request | null, Answer, unknown, Settings> {
  private data?: AlsData;
  private places?: Places;
  private heldOutPlaces?: Places;
  private readonly groups: Partial<Record<SideName, Groups>> = {};

  map(request: Request | null, context: MapContext<unknown, Settings>): Answer {
    const { training, heldOut } = (this.data ??= dataOf(context));
    if (!request)
      return takeCensus(training, rowsOfFiles(context.params, training.values.length, heldOut?.values.length));

    const width = widthOf(context.params);
    const { batch, ridge } = request;
    const { side } = batch;
    const other = side === 'users' ? 'items' : 'users';
    const places = (this.places ??= placesOf(training, request));
    const [own, others] = side === 'users' ? [training.userOf, training.itemOf] : [training.itemOf, training.userOf];
    const groups = (this.groups[side] ??= groupRatings(own, others, training.values, places[side].length));
    const solver = new Solver(width, groups, request[other].factors, places[other]);
    if (context.params.biases) solver.removeBiases(request.mean);

    const { factors, shared } = request[side];
    const offsets = offsetsOf(batch, request[side], width);
    const output = new Float64Array(offsets.at(-1)!);
    let squaredError = 0;
    places[side].forEach((place, group) => {
      solver.solution.set(rowOf(factors, place, width));
      squaredError += solver.squaredError(group);
      if (place < batch.from || place >= batch.to) return;
      solver.gather(group);
      output.set(
        shared[place] ? solver.equations : solver.solve(ridge, side, solver.count(group)),
        offsets[place - batch.from],
      );
    });
    if (!heldOut) return { squaredError, output };
    this.heldOutPlaces ??= placesOf(heldOut, request);
    return { squaredError, output, heldOut: measureHeldOut(heldOut, this.heldOutPlaces, request, context.params) };
  }
}

export function dataOf({ data, partition, params }: MapContext<unknown, Settings>): AlsData {
  // Rows in memory that were split come as files do.
  if (partition.descriptor || Object.hasOwn(Object(data) as object, 'training')) return data as AlsData;
  if (params.validate) throw new InputError("`validate` needs `file`; with `data`, use the saved model's predict()");
  return { training: ratingsFromRows(data, partition.index, params.dropMissing) };
}

function takeCensus({ users, items, userOf, itemOf, values, dropped }: Ratings, usable: number): Answer {
  const tally = (names: Uint8Array, positions: Uint32Array) => {
    const ratings = occurrences(positions, countNames(names));
    const sums = occurrences(positions, ratings.length, values);
    return { names, counts: { ratings, sums, partitions: new Float64Array(ratings.length).fill(1) } };
  };
  const sum = values.reduce((total, value) => total + value, 0);
  const squares = values.reduce((total, value) => total + value * value, 0);
  const census = { rows: values.length, usable, dropped, sum, squares };
  return { users: tally(users, userOf), items: tally(items, itemOf), census };
}

function placesOf(ratings: Ratings, { users, items }: Request): Places {
  return { users: placeNames(ratings.users, users.names), items: placeNames(ratings.items, items.names) };
}
