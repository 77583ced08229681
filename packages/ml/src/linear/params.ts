import { defineParams, number, toggle, value } from '../params.js';
import type { Given, Resolved } from '../params.js';
import { NOT_NEGATIVE, resultOf, wholeNumber } from '../schema.js';
import { PREPARING, tableParams } from '../table/params.js';
import { MODEL_FIELDS } from './result.js';
import type { LinearResult } from './result.js';

export const params = defineParams({
  l2: number(NOT_NEGATIVE, {
    as: 'x',
    help: 'adds X times the squared coefficients to the summed squared error',
    default: 0,
  }),
  intercept: toggle({ help: 'fit through the origin', default: true }),
  maxRounds: number(wholeNumber(1), {
    help: 'the most passes over the data (default: 20, or 1000 above 4,096 features)',
  }),
  tol: number(NOT_NEGATIVE, {
    as: 't',
    help: 'stop when a refinement changes the coefficients by less than this share, or stops shrinking',
    default: 1e-10,
  }),
  ...tableParams({ label: 'the column to predict (LIBSVM needs none)' }),
  ...PREPARING,
  init: value<Omit<LinearResult, 'rows'>>(resultOf('linear', MODEL_FIELDS)),
});

/** The parameters of `linear`: the flags of `imru train linear`, in camelCase. */
export type LinearParams = Given<typeof params>;
export type Settings = Resolved<typeof params>;
