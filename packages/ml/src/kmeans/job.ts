import { sum } from '#api';
import type { Context, DataLoader, Job, Partition, PlanContext, Reducer } from '#api';
import { algorithmJob } from '../algorithm-job.js';
import { mergeCensus } from '../table/census.js';
import { loadParts, planParts } from '../table/partition.js';
import type { Parts, Tables } from '../table/partition.js';
import { scratchBytes } from './assign.js';
import { mergeDraws } from './draw.js';
import { KMeansMapper } from './mapper.js';
import type { Answer } from './mapper.js';
import { params } from './params.js';
import type { KMeansParams, Settings } from './params.js';
import { maxCandidates } from './seeding.js';
import { KMeansUpdate } from './update.js';
import type { KMeansResult } from './update.js';

class KMeansLoader implements DataLoader<Tables, Parts, Settings> {
  plan(context: PlanContext<Settings>): Promise<Parts[]> {
    // A label is only kept out of the features, so it may be text.
    return planParts(context, context.params.label === undefined ? undefined : 'classes');
  }

  load({ descriptor }: Partition<Parts>, context: Context<Settings>): Promise<Tables> {
    return loadParts(
      descriptor,
      context,
      scratchBytes(maxCandidates(context.params.k), descriptor.schema.featureCount),
    );
  }
}

const reduce: Reducer<Answer> = { census: mergeCensus, drawn: mergeDraws, assignment: sum, heldOut: sum };

/** k-means clustering: a k-means|| start, then Lloyd rounds. */
export const kmeans: Job<KMeansParams, KMeansResult> = algorithmJob({
  module: import.meta.url,
  name: 'kmeans',
  params,
  data: KMeansLoader,
  map: KMeansMapper,
  reduce,
  update: KMeansUpdate,
});
