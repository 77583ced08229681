import { NOT_NEGATIVE, NUMBERS, TEXT, defineParams, listOf, resultOf, wholeNumber } from '../schema.js';
import { TABLE_RULES } from '../table/params.js';
import type { TableParams } from '../table/params.js';

export interface KMeansParams extends TableParams {
  /** The number of clusters. It is required, unless `init` gives it. */
  k?: number;
  /** How many starts to try; the one with the least inertia wins. Default 1. */
  restarts?: number;
  /** The most Lloyd rounds of one start. Default 300. */
  maxRounds?: number;
  /** A start ends once its centres' squared moves add up to this share of the columns' mean variance. Default 1e-4. */
  tol?: number;
  /** `k` rows for the first start to begin at, in place of k-means||. */
  centers?: readonly (readonly number[])[];
  /** An earlier result for the first start to begin at. Its features are matched by name. */
  init?: { features: readonly string[]; centers: readonly (readonly number[])[] };
}

export const MODEL_FIELDS = { features: listOf(TEXT), centers: listOf(NUMBERS) };

const DEFAULTS = { restarts: 1, maxRounds: 300, tol: 1e-4 };

export type Settings = KMeansParams & typeof DEFAULTS & { k: number };

export const params = defineParams<KMeansParams, typeof DEFAULTS>(
  {
    ...TABLE_RULES,
    k: { ...wholeNumber(1), required: true },
    restarts: wholeNumber(1),
    maxRounds: wholeNumber(1),
    tol: NOT_NEGATIVE,
    centers: {
      expected: 'rows of finite numbers',
      accepts: (value) =>
        Array.isArray(value) && value.every((row) => Array.isArray(row) && row.every(Number.isFinite)),
    },
    init: resultOf('kmeans', MODEL_FIELDS),
  },
  DEFAULTS,
  ({ init }) => ({ k: init?.centers?.length }),
);
