import { sum } from '#api';
import type { Job } from '#api';
import { tableJob } from '../table/job.js';
import { mergeDraws } from './draw.js';
import { KMeansMapper } from './mapper.js';
import { params } from './params.js';
import type { KMeansParams } from './params.js';
import { KMeansUpdate } from './update.js';
import type { KMeansResult } from './update.js';

/** k-means clustering: a k-means|| start, then Lloyd rounds. */
export const kmeans: Job<KMeansParams, KMeansResult> = tableJob({
  module: import.meta.url,
  name: 'kmeans',
  params,
  labels: undefined,
  map: KMeansMapper,
  reduce: { drawn: mergeDraws, assignment: sum, heldOut: sum },
  update: KMeansUpdate,
});
