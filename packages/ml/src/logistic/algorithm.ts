import { plural, visible } from '#text';
import type { Algorithm } from '../descriptor.js';
import { coefficientTable } from '../outline.js';
import { formatCoefficients } from '../summary.js';
import type { Coefficients } from '../summary.js';
import { logistic } from './job.js';
import type { LogisticResult } from './result.js';

export const algorithm: Algorithm<LogisticResult> = {
  job: logistic,
  description: 'predict a class, by binary or multinomial logistic regression',
  examples: [
    'penguins.csv --label species --drop-missing --out model.json',
    'train.libsvm --validate test.libsvm --l2 0.1',
  ],
  holdsOut: true,

  summarize(result) {
    const { rows, features, classes } = result;
    const about = classes.length > 2 ? `${classes.length} classes` : oddsOf(result);
    return `${formatCoefficients(features, columnsOf(result))}\n\n${plural(rows, 'row')}, ${visible(about)}`;
  },

  outline(result) {
    const { rows, features, classes } = result;
    const meaning = classes.length > 2 ? 'the score of each class' : oddsOf(result);
    return {
      facts: [
        ['Training rows', rows],
        ['Features', features.length],
        ['Classes', classes.length],
      ],
      table: coefficientTable(result, columnsOf(result), `They give ${meaning}.`),
    };
  },
};

const oddsOf = ({ classes }: LogisticResult): string => `the log-odds of ${classes[1]} against ${classes[0]}`;

function columnsOf({ classes, coefficients, intercept }: LogisticResult): Coefficients[] {
  const titles = classes.slice(-coefficients.length).map(String);
  return coefficients.map((row, k) => ({ title: titles[k]!, coefficients: row, intercept: intercept[k]! }));
}
