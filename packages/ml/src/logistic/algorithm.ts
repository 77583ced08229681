import type { Algorithm } from '../algorithms.js';
import { formatCoefficients, plural, visible } from '../summary.js';
import { logistic } from './job.js';
import type { LogisticResult } from './result.js';

export const algorithm: Algorithm<LogisticResult> = {
  job: logistic,
  description: 'predict a class, by binary or multinomial logistic regression',
  examples: [
    'penguins.csv --label species --drop-missing --out model.json',
    'train.libsvm --validate test.libsvm --l2 0.1',
  ],

  summarize({ rows, features, classes, coefficients, intercept }) {
    const titles = classes.slice(-coefficients.length).map(String);
    const columns = coefficients.map((row, k) => ({ title: titles[k]!, coefficients: row, intercept: intercept[k]! }));
    const about =
      classes.length > 2 ? `${classes.length} classes` : `the log-odds of ${classes[1]} against ${classes[0]}`;
    return `${formatCoefficients(features, columns)}\n\n${plural(rows, 'row')}, ${visible(about)}`;
  },
};
