import { NUMBER, NUMBERS, TEXT, listOf } from '../schema.js';

export interface LinearResult {
  rows: number;
  features: string[];
  /** One for each feature. It is 0 for a column that the columns before it determine. */
  coefficients: number[];
  intercept: number;
}

export const MODEL_FIELDS = { features: listOf(TEXT), coefficients: NUMBERS, intercept: NUMBER };
