import { wholeNumber } from '../schema.js';
import { defineTableModel, scoreOf } from '../table/model.js';
import { probabilities } from './log-loss.js';
import { MODEL_FIELDS, outputCount } from './result.js';
import type { LogisticResult } from './result.js';

export const logisticModel = defineTableModel<LogisticResult, string | number>({
  fields: { rows: wholeNumber(1), ...MODEL_FIELDS },

  conflict({ features, classes, coefficients, intercept }) {
    if (classes.length < 2) return '"classes" must have two or more';
    const outputs = outputCount(classes.length);
    if (coefficients.length !== outputs || coefficients.some((row) => row.length !== features.length)) {
      return `"coefficients" must be ${outputs} by ${features.length}, for its classes and features`;
    }
    return intercept.length === outputs ? undefined : '"intercept" must have a number for each row of coefficients';
  },

  columns: ({ classes }) => ['prediction', ...classes.map((label) => `probability_${label}`)],

  apply:
    ({ classes, coefficients, intercept }) =>
    (table, row) => {
      const shares = probabilities(coefficients.map((output, k) => scoreOf(table, row, output, intercept[k]!)));
      return [classes[shares.indexOf(Math.max(...shares))]!, ...shares];
    },
});
