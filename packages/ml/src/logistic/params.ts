import { choice, defineParams, number, value } from '../params.js';
import type { Given, Resolved } from '../params.js';
import { NOT_NEGATIVE, resultOf, wholeNumber } from '../schema.js';
import { PREPARING, tableParams } from '../table/params.js';
import { MODEL_FIELDS } from './result.js';
import type { LogisticResult } from './result.js';

export const params = defineParams({
  l2: number(NOT_NEGATIVE, {
    as: 'x',
    help: 'adds X/2 times the squared coefficients to the summed log-loss',
    default: 1,
  }),
  maxRounds: number(wholeNumber(1), { help: 'the most passes over the data', default: 1000 }),
  tol: number(NOT_NEGATIVE, {
    as: 't',
    help: 'stop when the next step promises less than T² of the loss',
    default: 1e-6,
  }),
  classWeight: choice(['balanced'], { as: 'balanced', help: 'weigh the rows so that each class weighs the same' }),
  ...tableParams({ label: 'the column of classes (LIBSVM needs none)' }),
  ...PREPARING,
  init: value<Omit<LogisticResult, 'rows'>>(resultOf('logistic', MODEL_FIELDS)),
});

/** The parameters of `logistic`: the flags of `imru train logistic`, in camelCase. */
export type LogisticParams = Given<typeof params>;
export type Settings = Resolved<typeof params>;
