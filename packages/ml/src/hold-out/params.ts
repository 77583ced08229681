import { number, paths } from '../params.js';
import type { ValuesOf } from '../params.js';
import { wholeNumber } from '../schema.js';

const group = 'Judging the model on held-out rows (one of these):';
const FRACTION = {
  expected: 'a number above 0 and below 1',
  accepts: (fraction: unknown) => typeof fraction === 'number' && fraction > 0 && fraction < 1,
};

export const HOLD_OUT = {
  validate: paths({ group, as: 'file', help: 'the rows of this file' }),
  validateFraction: number(FRACTION, {
    group,
    as: 'f',
    help: 'this share of the rows, chosen by --seed; the model is fitted on the rest',
    excludes: ['validate'],
  }),
  folds: number(wholeNumber(2), {
    group,
    as: 'k',
    help: 'cross-validate on K folds, chosen by --seed; the model is fitted on all rows',
    excludes: ['validate', 'validateFraction'],
  }),
};

export type HoldOutParams = ValuesOf<typeof HOLD_OUT>;

/** How many rows the training files have, beside the dropped: held-out rows count if they were split off from them. */
export function rowsOfFiles(params: HoldOutParams, training: number, heldOut = 0): number {
  return params.validateFraction || params.folds ? training + heldOut : training;
}
