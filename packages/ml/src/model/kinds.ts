import { alsModel } from '../als/model.js';
import { kmeansModel } from '../kmeans/model.js';
import { linearModel } from '../linear/model.js';
import { logisticModel } from '../logistic/model.js';
import { pagerankModel } from '../pagerank/model.js';

/** Every kind of model, by the name of the job that trains it. */
export const KINDS = {
  kmeans: kmeansModel,
  logistic: logisticModel,
  linear: linearModel,
  pagerank: pagerankModel,
  als: alsModel,
};
