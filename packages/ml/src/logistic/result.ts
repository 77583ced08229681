import { NUMBERS, TEXT, listOf } from '../schema.js';

export interface LogisticResult {
  rows: number;
  features: string[];
  /** Sorted: numbers if every class is one, otherwise text. */
  classes: (number | string)[];
  /** For two classes one row, which scores the second. Otherwise a row for each class. */
  coefficients: number[][];
  /** One for each row of `coefficients`. */
  intercept: number[];
}

export const MODEL_FIELDS = {
  features: listOf(TEXT),
  classes: listOf({
    expected: 'a string or a number',
    accepts: (value) => TEXT.accepts(value) || Number.isFinite(value),
  }),
  coefficients: listOf(NUMBERS),
  intercept: NUMBERS,
};

/** How many rows of coefficients a model has. */
export function outputCount(classCount: number): number {
  return classCount === 2 ? 1 : classCount;
}
