import type { GbtResult } from '#predict';
import { problemOf } from '#predict/check.js';
import { choice, defineParams, names, number, toggle, value } from '../params.js';
import type { Given, Resolved } from '../params.js';
import { NOT_NEGATIVE, wholeNumber } from '../schema.js';
import type { Rule } from '../schema.js';
import { tableParams } from '../table/params.js';

const MAX_LEAVES = 8192;

const SHARE: Rule = {
  expected: 'a number above 0, and at most 1',
  accepts: (given) => typeof given === 'number' && given > 0 && given <= 1,
};

function between(least: number, most: number): Rule {
  return {
    expected: `a whole number from ${least} to ${most}`,
    accepts: (given) => wholeNumber(least).accepts(given) && Number(given) <= most,
  };
}

const table = tableParams({ label: 'the column to predict (LIBSVM needs none)' });
const { group } = table.columns as { group?: string };

export const params = defineParams({
  task: choice(['classify', 'regress'], {
    as: 'task',
    help: 'classify or regress (default: classify if the label is text or has two values)',
  }),
  trees: number(wholeNumber(1), { help: 'how many trees to grow; with many classes, for each', default: 100 }),
  rate: number(SHARE, { as: 'x', help: "the share of each tree's step that is taken", default: 0.1 }),
  depth: number(wholeNumber(1), { help: 'the most splits from the root to a leaf', default: 6 }),
  leaves: number(between(2, MAX_LEAVES), {
    help: 'the most leaves of a tree, up to 8192; the best splits go first',
    default: MAX_LEAVES,
  }),
  l2: number(NOT_NEGATIVE, { as: 'x', help: 'adds X/2 times the squared leaves to the summed loss', default: 1 }),
  minLeafRows: number(wholeNumber(1), {
    help: 'the fewest rows in a leaf (default: 8, or a twelfth of the rows if that is less)',
  }),
  rowFraction: number(SHARE, { as: 'f', help: 'the share of the rows that each tree learns from', default: 1 }),
  columnFraction: number(SHARE, { as: 'f', help: 'the share of the features that each tree may use', default: 1 }),
  bins: number(between(2, 255), {
    help: "the most bins that a feature's values are put in, up to 255, beside one for gaps",
    default: 255,
  }),
  patience: number(wholeNumber(1), {
    help: 'stop after N trees with no better held-out loss, and keep the best count; needs held-out rows',
  }),
  classWeight: choice(['balanced'], { as: 'balanced', help: 'weigh the rows so that all classes count the same' }),
  ...table,
  columns: names({ group, help: 'the features (default: every column but the label and ids)' }),
  oneHot: names({ group, help: 'columns to take as categories though they hold numbers' }),
  dropMissing: toggle({
    group,
    help: 'leave out rows that would be an error, as with too few cells; rows with gaps stay',
  }),
  init: value<GbtResult>({
    expected: 'the result of a gbt run',
    accepts: (given) => problemOf('gbt', Object(given) as object) === undefined,
  }),
});

/** The parameters of `gbt`: the flags of `imru train gbt`, in camelCase. */
export type GbtParams = Given<typeof params>;
export type Settings = Resolved<typeof params>;
