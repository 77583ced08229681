import { FLAG, NOT_NEGATIVE, defineParams, resultOf, wholeNumber } from '../schema.js';
import { TABLE_RULES } from '../table/params.js';
import type { TableParams } from '../table/params.js';
import { MODEL_FIELDS } from './result.js';
import type { LinearResult } from './result.js';

export interface LinearParams extends TableParams {
  /** The loss is the summed squared error plus `l2` times the squared coefficients. Default 0. */
  l2?: number;
  /** With false, the fit goes through the origin. Default true. */
  intercept?: boolean;
  /** Default 20. It seldom takes more than 3. */
  maxRounds?: number;
  /** It has converged when a refinement changes the coefficients by less than this share. Default 1e-10. */
  tol?: number;
  /** An earlier result to start from. */
  init?: Omit<LinearResult, 'rows'>;
}

const DEFAULTS = { l2: 0, intercept: true as boolean, maxRounds: 20, tol: 1e-10 };

export type Settings = LinearParams & typeof DEFAULTS;

export const params = defineParams<LinearParams, typeof DEFAULTS>(
  {
    ...TABLE_RULES,
    l2: NOT_NEGATIVE,
    intercept: FLAG,
    maxRounds: wholeNumber(1),
    tol: NOT_NEGATIVE,
    init: resultOf('linear', MODEL_FIELDS),
  },
  DEFAULTS,
);
