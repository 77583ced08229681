import { kmeansModel } from '../kmeans/model.js';

/** Every kind of model, by the name of the job that trains it. */
export const KINDS = {
  kmeans: kmeansModel,
};
