import type { TableSchema } from '#cells';
import { Entries } from '../entries.js';
import { preparationFault, preparationOf, readingSchema } from '../preparation.js';
import type { Prepared } from '../preparation.js';
import { NUMBER, NUMBERS, RECORD, TEXTS, optional, wholeNumber } from '../rules.js';
import type { Kind, Scorer } from './kind.js';

/** The model that `linear` trains. */
export interface LinearResult extends Prepared {
  /** One for each feature. It is 0 for a column that the columns before it determine. */
  coefficients: number[];
  intercept: number;
}

export const PREPARED_FIELDS = { rows: wholeNumber(1), features: TEXTS, preparation: optional(RECORD) };

export const linear: Kind<LinearResult> = {
  fields: { ...PREPARED_FIELDS, coefficients: NUMBERS, intercept: NUMBER },

  conflict: (result, schema) =>
    result.coefficients.length === result.features.length
      ? preparationFault(result, schema)
      : '"coefficients" must have a number for each feature',

  scorer: (result, schema) => ({
    task: 'regress',
    ...weightedSums(result, schema, [result.coefficients], [result.intercept]),
  }),
};

/** Scores a row once for each row of coefficients. */
export function weightedSums(
  result: Prepared,
  schema: TableSchema | undefined,
  coefficients: readonly (readonly number[])[],
  intercepts: readonly number[],
): Omit<Scorer, 'task'> {
  const preparation = preparationOf(result, schema);
  const entries = new Entries(preparation, result.features.length);
  const weights = coefficients.map((row) => Float64Array.from(row));
  const outputs = weights.length;
  return {
    schema: readingSchema(preparation, result.features, schema),
    outputs,
    score(table) {
      const { features, values } = entries;
      const scores = new Float64Array(table.rows * outputs);
      for (let row = 0; row < table.rows; row++) {
        const count = entries.read(table, row);
        for (let k = 0; k < outputs; k++) {
          const own = weights[k]!;
          let sum = 0;
          for (let e = 0; e < count; e++) sum += own[features[e]!]! * values[e]!;
          scores[row * outputs + k] = sum + intercepts[k]!;
        }
      }
      return scores;
    },
  };
}
