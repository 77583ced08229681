import { wholeNumber } from '../schema.js';
import { defineTableModel, scoreOf } from '../table/model.js';
import { MODEL_FIELDS } from './result.js';
import type { LinearResult } from './result.js';

export const linearModel = defineTableModel<LinearResult, number>({
  fields: { rows: wholeNumber(1), ...MODEL_FIELDS },
  conflict: ({ features, coefficients }) =>
    coefficients.length === features.length ? undefined : '"coefficients" must have a number for each feature',
  columns: () => ['prediction'],
  apply:
    ({ coefficients, intercept }) =>
    (table, row) => [scoreOf(table, row, coefficients, intercept)],
});
