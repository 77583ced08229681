import { preparationFault } from '../preparation.js';
import type { Prepared } from '../preparation.js';
import { outputCount } from '../probabilities.js';
import { CLASSES, NUMBERS, listOf } from '../rules.js';
import type { Kind, Label } from './kind.js';
import { PREPARED_FIELDS, weightedSums } from './linear.js';

/** The model that `logistic` trains. */
export interface LogisticResult extends Prepared {
  /** Sorted: numbers if every class is one, otherwise text. */
  classes: Label[];
  /** For two classes one row, which scores the second. Otherwise a row for each class. */
  coefficients: number[][];
  /** One for each row of `coefficients`. */
  intercept: number[];
}

export const logistic: Kind<LogisticResult> = {
  fields: { ...PREPARED_FIELDS, classes: CLASSES, coefficients: listOf(NUMBERS), intercept: NUMBERS },

  conflict(result, schema) {
    const { features, classes, coefficients, intercept } = result;
    if (classes.length < 2) return '"classes" must have two or more';
    const outputs = outputCount(classes.length);
    if (coefficients.length !== outputs || coefficients.some((row) => row.length !== features.length)) {
      return `"coefficients" must be ${outputs} by ${features.length}, for its classes and features`;
    }
    if (intercept.length !== outputs) return '"intercept" must have a number for each row of coefficients';
    return preparationFault(result, schema);
  },

  scorer: (result, schema) => ({
    task: 'classify',
    classes: result.classes,
    ...weightedSums(result, schema, result.coefficients, result.intercept),
  }),
};
