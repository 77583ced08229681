import type { RatingsOptions } from '#data';
import { recordOf } from '../names/by-name.js';
import { LIST_RULES, PATHS } from '../names/list-params.js';
import type { ListParams } from '../names/list-params.js';
import { FLAG, NOT_NEGATIVE, NUMBERS, TEXT, defineParams, resultOf, wholeNumber } from '../schema.js';

export type FactorsByName = Readonly<Record<string, readonly number[]>>;

export interface AlsParams extends ListParams, Pick<RatingsOptions, 'label' | 'decimal' | 'dropMissing'> {
  /** How many factors each user and item has. */
  rank: number;
  /** The penalty, for each rating, on its user's and its item's squared factors. By default it follows the noise. */
  l2?: number;
  /** The most alternations, each of which solves for the users and then for the items. Default 100. */
  maxRounds?: number;
  /** It ends once an alternation lowers the loss by less than this share, so never with 0. Default 1e-4. */
  tol?: number;
  /** Held-out ratings, for the metric `validationRmse`. */
  validate?: string | readonly string[];
  /** An earlier result to start from. */
  init?: { readonly l2: number; readonly users: FactorsByName; readonly items: FactorsByName };
}

const DEFAULTS = { maxRounds: 100, tol: 1e-4 };
const MAX_RANK = 1000;

export type Settings = AlsParams & typeof DEFAULTS;

export const FACTORS = recordOf(NUMBERS);

export const params = defineParams<AlsParams, typeof DEFAULTS>(
  {
    ...LIST_RULES,
    label: TEXT,
    decimal: { expected: '"." or ","', accepts: (value) => value === '.' || value === ',' },
    dropMissing: FLAG,
    rank: {
      expected: `a whole number from 1 to ${MAX_RANK}`,
      accepts: (value) => wholeNumber(1).accepts(value) && Number(value) <= MAX_RANK,
      required: true,
    },
    l2: NOT_NEGATIVE,
    maxRounds: wholeNumber(1),
    tol: NOT_NEGATIVE,
    validate: PATHS,
    init: resultOf('als', { l2: NOT_NEGATIVE, users: FACTORS, items: FACTORS }),
  },
  DEFAULTS,
);
