import { NUMBERS, TEXT, listOf } from '../schema.js';

export type { LogisticResult } from '#predict';

export const MODEL_FIELDS = {
  features: listOf(TEXT),
  classes: listOf({
    expected: 'a string or a number',
    accepts: (value) => TEXT.accepts(value) || Number.isFinite(value),
  }),
  coefficients: listOf(NUMBERS),
  intercept: NUMBERS,
};
