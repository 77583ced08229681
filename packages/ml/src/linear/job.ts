import { sum } from '#api';
import type { Context, DataLoader, Job, Partition, PlanContext, Reducer } from '#api';
import { algorithmJob } from '../algorithm-job.js';
import { scratchBytes } from '../blocks/dense.js';
import { mergeCensus } from '../table/census.js';
import { mergeMoments } from '../table/moments.js';
import { loadParts, planParts } from '../table/partition.js';
import type { Parts, Tables } from '../table/partition.js';
import { LinearMapper, refuseWide } from './mapper.js';
import type { Answer } from './mapper.js';
import { params } from './params.js';
import type { LinearParams, Settings } from './params.js';
import { mergeFactors } from './qr.js';
import { mergeProducts } from './residuals.js';
import type { LinearResult } from './result.js';
import { LinearUpdate } from './update.js';

class LinearLoader implements DataLoader<Tables, Parts, Settings> {
  async plan(context: PlanContext<Settings>): Promise<Parts[]> {
    const parts = await planParts(context, 'numbers');
    refuseWide(parts[0]!.schema);
    return parts;
  }

  load({ descriptor }: Partition<Parts>, context: Context<Settings>): Promise<Tables> {
    return loadParts(descriptor, context, scratchBytes(descriptor.schema.featureCount));
  }
}

const reduce: Reducer<Answer> = {
  census: mergeCensus,
  moments: mergeMoments,
  errors: sum,
  heldOut: sum,
  factor: mergeFactors,
  products: mergeProducts,
};

/** Least squares and ridge regression, by a tall-skinny QR and iterative refinement. */
export const linear: Job<LinearParams, LinearResult> = algorithmJob({
  module: import.meta.url,
  name: 'linear',
  params,
  data: LinearLoader,
  map: LinearMapper,
  reduce,
  update: LinearUpdate,
});
