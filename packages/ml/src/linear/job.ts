import { sum } from '#api';
import type { Job } from '#api';
import { tableJob } from '../table/job.js';
import { mergeMoments } from '../table/moments.js';
import { mergeExactly } from './exact.js';
import { LinearMapper } from './mapper.js';
import { params } from './params.js';
import type { LinearParams } from './params.js';
import { mergeFactors } from './qr.js';
import type { LinearResult } from './result.js';
import { LinearUpdate } from './update.js';

/** Least squares and ridge regression: by a factor and iterative refinement, or by conjugate gradients. */
export const linear: Job<LinearParams, LinearResult> = tableJob({
  module: import.meta.url,
  name: 'linear',
  params,
  labels: 'numbers',
  map: LinearMapper,
  reduce: {
    moments: mergeMoments,
    errors: sum,
    factor: mergeFactors,
    exact: mergeExactly,
    curvature: sum,
    product: sum,
  },
  update: LinearUpdate,
});
