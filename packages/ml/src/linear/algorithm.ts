import { plural } from '#text';
import type { Algorithm } from '../descriptor.js';
import { coefficientTable } from '../outline.js';
import { formatCoefficients } from '../summary.js';
import { linear } from './job.js';
import type { LinearResult } from './result.js';

export const algorithm: Algorithm<LinearResult> = {
  job: linear,
  description: 'predict a number, by least squares or ridge regression',
  examples: ['wine.csv --label quality', 'houses.parquet --label price --one-hot town --l2 10 --out model.json'],
  holdsOut: true,

  summarize({ rows, features, coefficients, intercept }) {
    return `${formatCoefficients(features, [{ title: 'coefficient', coefficients, intercept }])}\n\n${plural(rows, 'row')}`;
  },

  outline(result) {
    const { rows, features, coefficients, intercept } = result;
    return {
      facts: [
        ['Training rows', rows],
        ['Features', features.length],
      ],
      table: coefficientTable(result, [{ title: 'coefficient', coefficients, intercept }]),
    };
  },
};
