import { max, sum } from '#api';
import type { Job } from '#api';
import { tableJob } from '../table/job.js';
import { mergeMoments } from '../table/moments.js';
import { mergeCounts } from '../table/profile.js';
import { LogisticMapper } from './mapper.js';
import { params } from './params.js';
import type { LogisticParams } from './params.js';
import type { LogisticResult } from './result.js';
import { LogisticUpdate } from './update.js';

/** Binary and multinomial logistic regression, by preconditioned L-BFGS. */
export const logistic: Job<LogisticParams, LogisticResult> = tableJob({
  module: import.meta.url,
  name: 'logistic',
  params,
  labels: 'classes',
  map: LogisticMapper,
  reduce: { moments: mergeMoments, classes: mergeCounts, fit: sum, hessian: sum, drift: max, presence: max },
  update: LogisticUpdate,
});
