import type { Preparation } from '#predict';
import { defineParams, number, value } from '../params.js';
import type { Given, Resolved } from '../params.js';
import { NOT_NEGATIVE, NUMBERS, TEXT, listOf, resultOf, wholeNumber } from '../schema.js';
import { PREPARING, tableParams } from '../table/params.js';

type Centers = readonly (readonly number[])[];

export const MODEL_FIELDS = { features: listOf(TEXT), centers: listOf(NUMBERS) };

export const params = defineParams(
  {
    // The rule requires it, and the type does not, since `init` may give it.
    k: number(
      { ...wholeNumber(1), required: true },
      { as: 'k', help: 'how many clusters (required, unless --init gives it)' },
    ),
    restarts: number(wholeNumber(1), { help: 'keep the best of N starts', default: 1 }),
    maxRounds: number(wholeNumber(1), { help: 'the most Lloyd rounds of one start', default: 300 }),
    tol: number(NOT_NEGATIVE, {
      as: 't',
      help: "stop when the centres' squared moves add up to at most this share of the columns' mean variance",
      default: 1e-4,
    }),
    ...tableParams({ label: 'a column to keep out of the features' }),
    ...PREPARING,
    /** `k` rows for the first start to begin at, in place of k-means||. */
    centers: value<Centers>({ ...MODEL_FIELDS.centers, expected: 'rows of finite numbers' }),
    /** An earlier result for the first start to begin at. Its features are matched by name. */
    init: value<{ features: readonly string[]; centers: Centers; preparation?: Preparation }>(
      resultOf('kmeans', MODEL_FIELDS),
    ),
  },
  ({ init }) => ({ k: init?.centers?.length }),
);

/** The parameters of `kmeans`: the flags of `imru train kmeans`, in camelCase. */
export type KMeansParams = Given<typeof params>;
export type Settings = Resolved<typeof params> & { k: number };
