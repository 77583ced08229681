import { sum } from '#api';
import type { Context, DataLoader, Job, Partition, PlanContext, Reducer } from '#api';
import { algorithmJob } from '../algorithm-job.js';
import { scratchBytes } from '../blocks/dense.js';
import { mergeCensus } from '../table/census.js';
import { mergeMoments } from '../table/moments.js';
import { loadParts, planParts } from '../table/partition.js';
import type { Parts, Tables } from '../table/partition.js';
import { mergeCounts } from './classes.js';
import { LogisticMapper } from './mapper.js';
import type { Answer } from './mapper.js';
import { params } from './params.js';
import type { LogisticParams, Settings } from './params.js';
import type { LogisticResult } from './result.js';
import { LogisticUpdate } from './update.js';

class LogisticLoader implements DataLoader<Tables, Parts, Settings> {
  plan(context: PlanContext<Settings>): Promise<Parts[]> {
    return planParts(context, 'classes');
  }

  load({ descriptor }: Partition<Parts>, context: Context<Settings>): Promise<Tables> {
    const { featureCount, label } = descriptor.schema;
    return loadParts(descriptor, context, scratchBytes(featureCount, label!.classes!.length));
  }
}

const reduce: Reducer<Answer> = {
  census: mergeCensus,
  moments: mergeMoments,
  classes: mergeCounts,
  fit: sum,
  heldOut: sum,
  hessian: sum,
};

/** Binary and multinomial logistic regression, by preconditioned L-BFGS. */
export const logistic: Job<LogisticParams, LogisticResult> = algorithmJob({
  module: import.meta.url,
  name: 'logistic',
  params,
  data: LogisticLoader,
  map: LogisticMapper,
  reduce,
  update: LogisticUpdate,
});
