import { NOT_NEGATIVE, defineParams, resultOf, wholeNumber } from '../schema.js';
import { TABLE_RULES } from '../table/params.js';
import type { TableParams } from '../table/params.js';
import { MODEL_FIELDS } from './result.js';
import type { LogisticResult } from './result.js';

export interface LogisticParams extends TableParams {
  /** The loss is the summed log-loss plus `l2 / 2` times the squared coefficients. Default 1. */
  l2?: number;
  /** Default 1000. */
  maxRounds?: number;
  /** It has converged when the next step promises less than `tol²` of the loss. Default 1e-6. */
  tol?: number;
  /** An earlier result to start from. */
  init?: Omit<LogisticResult, 'rows'>;
}

const DEFAULTS = { l2: 1, maxRounds: 1000, tol: 1e-6 };

export type Settings = LogisticParams & typeof DEFAULTS;

export const params = defineParams<LogisticParams, typeof DEFAULTS>(
  {
    ...TABLE_RULES,
    l2: NOT_NEGATIVE,
    maxRounds: wholeNumber(1),
    tol: NOT_NEGATIVE,
    init: resultOf('logistic', MODEL_FIELDS),
  },
  DEFAULTS,
);
