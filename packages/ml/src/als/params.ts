import { HOLD_OUT } from '../hold-out/params.js';
import { recordOf } from '#predict/rules.js';
import { LIST_PARAMS, READING as group } from '../names/list-params.js';
import { choice, defineParams, names, number, paths, text, toggle, value } from '../params.js';
import type { Given, Resolved } from '../params.js';
import { NOT_NEGATIVE, NUMBERS, resultOf, wholeNumber } from '../schema.js';

export type FactorsByName = Readonly<Record<string, readonly number[]>>;

interface Start {
  readonly l2: number;
  readonly users: FactorsByName;
  readonly items: FactorsByName;
  readonly userBiases?: Readonly<Record<string, number>>;
  readonly itemBiases?: Readonly<Record<string, number>>;
}

const MAX_RANK = 1000;
const RANK = {
  expected: `a whole number from 1 to ${MAX_RANK}`,
  accepts: (rank: unknown) => wholeNumber(1).accepts(rank) && Number(rank) <= MAX_RANK,
};

export const FACTORS = recordOf(NUMBERS);

export const params = defineParams({
  file: paths({ help: 'rows of a user, an item and a rating: files, folders or globs' }),
  rank: number(RANK, {
    as: 'r',
    help: 'how many factors each user and item has, up to 1000 (required)',
    required: true,
  }),
  l2: number(NOT_NEGATIVE, {
    as: 'x',
    help: 'the penalty on squared factors, for each rating (default: follows the noise)',
  }),
  biases: toggle({ help: 'add the mean, and a bias for each user and item, which suits sparse ratings' }),
  maxRounds: number(wholeNumber(1), { help: 'the most alternations between users and items', default: 100 }),
  tol: number(NOT_NEGATIVE, {
    as: 't',
    help: 'stop when an alternation lowers the loss by less than this share; 0 runs all of --max-rounds',
    default: 1e-4,
  }),
  columns: names({ group, as: 'user,item', help: 'the columns of names, by name or position' }),
  label: text({ group, as: 'column', help: 'the column of ratings' }),
  dropMissing: toggle({ group, help: 'leave out rows that lack a user, an item or a rating' }),
  decimal: choice(['.', ','], { group, as: 'mark', help: '"." or "," (default: detected)' }),
  ...LIST_PARAMS,
  ...HOLD_OUT,
  init: value<Start>(resultOf('als', { l2: NOT_NEGATIVE, users: FACTORS, items: FACTORS })),
});

/** The parameters of `als`: the flags of `imru train als`, in camelCase. */
export type AlsParams = Given<typeof params>;
export type Settings = Resolved<typeof params>;
