import type { LogisticResult } from '#ml';
import { plural } from '#store/plural.js';
import { toNumber } from '../flags.js';
import type { Algorithm } from './algorithm.js';
import { formatCoefficients, visible } from './summary.js';
import { TABLE_FILES, addTableFlags } from './table-flags.js';

export const logistic: Algorithm<LogisticResult> = {
  name: 'logistic',
  description: 'predict a class, by binary or multinomial logistic regression',
  help: {
    data: TABLE_FILES,
    maxRounds: 'the most passes over the data (default: 1000)',
    tol: 'stop when the next step promises less than T² of the loss (default: 1e-6)',
    validate: 'report the log-loss and the accuracy on these held-out rows',
  },
  examples: [
    'penguins.csv --label species --drop-missing --out model.json',
    'train.libsvm --validate test.libsvm --l2 0.1',
  ],

  addFlags(command) {
    command.option('--l2 <x>', 'adds X/2 times the squared coefficients to the summed log-loss (default: 1)', toNumber);
    addTableFlags(command, 'the column of classes (LIBSVM needs none)');
  },

  summarize({ rows, features, classes, coefficients, intercept }) {
    const titles = classes.slice(-coefficients.length).map(String);
    const columns = coefficients.map((row, k) => ({ title: titles[k]!, coefficients: row, intercept: intercept[k]! }));
    const about =
      classes.length > 2 ? `${classes.length} classes` : `the log-odds of ${classes[1]} against ${classes[0]}`;
    return `${formatCoefficients(features, columns)}\n\n${plural(rows, 'row')}, ${visible(about)}`;
  },
};
