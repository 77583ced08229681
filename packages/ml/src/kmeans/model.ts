import { InputError } from '#api';
import type { ModelKind } from '../model/kind.js';
import { NUMBER, NUMBERS, TEXT, listOf, wholeNumber } from '../schema.js';
import type { KMeansResult } from './update.js';

const unavailable = () => new InputError('k-means models cannot be applied yet');

export const kmeansModel: ModelKind<KMeansResult, unknown, number> = {
  fields: { rows: wholeNumber(1), features: listOf(TEXT), centers: listOf(NUMBERS), sizes: NUMBERS, inertia: NUMBER },
  predictor: () => () => {
    throw unavailable();
  },
  predictFiles: () => Promise.reject(unavailable()),
};
