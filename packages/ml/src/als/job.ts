import { sum } from '#api';
import type { Context, DataLoader, Job, Partition, PlanContext, Reducer } from '#api';
import { loadRatings, planRatings } from '#data';
import type { RatingsPart } from '#data';
import { algorithmJob } from '../algorithm-job.js';
import type { Splitter } from '../hold-out/split.js';
import { mergeMeasures } from '../metrics/index.js';
import { filesOf } from '../names/list-params.js';
import { mergeTallies } from '../names/tally.js';
import { splitRatings } from './held-out.js';
import { AlsMapper, dataOf } from './mapper.js';
import type { AlsData, Answer } from './mapper.js';
import { params } from './params.js';
import type { AlsParams, Settings } from './params.js';
import { AlsUpdate } from './update.js';
import type { AlsResult } from './update.js';

interface Part extends RatingsPart {
  readonly heldOut: RatingsPart | undefined;
}

class RatingsLoader implements DataLoader<AlsData, Part, Settings> {
  async plan(context: PlanContext<Settings>): Promise<Part[]> {
    const { validate, ...options } = context.params;
    const parts = await planRatings({ ...options, files: filesOf(options, 'ALS') }, context);
    const asMany = { ...context, partitions: parts.length, requested: true };
    const heldOut = validate ? await planRatings({ ...options, files: [validate].flat() }, asMany) : [];
    return parts.map((part, i) => ({ ...part, heldOut: heldOut[i] }));
  }

  key({ descriptor }: Partition<Part>): unknown {
    return descriptor;
  }

  async load({ descriptor }: Partition<Part>, context: Context<Settings>): Promise<AlsData> {
    const training = await loadRatings(descriptor, context);
    return { training, heldOut: descriptor.heldOut && (await loadRatings(descriptor.heldOut, context)) };
  }
}

const reduce: Reducer<Answer> = {
  users: mergeTallies,
  items: mergeTallies,
  census: sum,
  squaredError: sum,
  heldOut: { counts: sum, measure: mergeMeasures },
  output: sum,
};

const splitter: Splitter = {
  rows: (context) => dataOf(context).training.values.length,
  split: (context, marks) => splitRatings(dataOf(context).training, marks),
};

/** Matrix factorisation of explicit ratings, by alternating least squares. */
export const als: Job<AlsParams, AlsResult> = algorithmJob(
  {
    module: import.meta.url,
    name: 'als',
    params,
    balance: true,
    data: RatingsLoader,
    map: AlsMapper,
    reduce,
    update: AlsUpdate,
  },
  splitter,
);
