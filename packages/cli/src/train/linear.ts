import type { LinearResult } from '#ml';
import { plural } from '#store/plural.js';
import { toNumber } from '../flags.js';
import type { Algorithm } from './algorithm.js';
import { formatCoefficients } from './summary.js';
import { TABLE_FILES, addTableFlags } from './table-flags.js';

export const linear: Algorithm<LinearResult> = {
  name: 'linear',
  description: 'predict a number, by least squares or ridge regression',
  help: {
    data: TABLE_FILES,
    maxRounds: 'the most passes over the data (default: 20)',
    tol: 'stop when a refinement changes the coefficients by less than this share (default: 1e-10)',
    validate: 'report the squared error on these held-out rows',
  },
  examples: ['wine.csv --label quality', 'houses.parquet --label price --one-hot town --l2 10 --out model.json'],

  addFlags(command) {
    command
      .option('--l2 <x>', 'adds X times the squared coefficients to the summed squared error (default: 0)', toNumber)
      .option('--no-intercept', 'fit through the origin');
    addTableFlags(command, 'the column to predict (LIBSVM needs none)');
  },

  summarize({ rows, features, coefficients, intercept }) {
    return `${formatCoefficients(features, [{ title: 'coefficient', coefficients, intercept }])}\n\n${plural(rows, 'row')}`;
  },
};
