import type { GbtResult } from '#predict';
import { ownersOf } from '#predict/kinds/gbt.js';
import type { Algorithm } from '../algorithms.js';
import { plural } from '../plural.js';
import { formatColumns } from '../summary.js';
import { gbt } from './job.js';

const MAX_LINES = 30;

export const algorithm: Algorithm<GbtResult> = {
  job: gbt,
  description: 'predict a class or a number from a raw table, by gradient-boosted trees',
  examples: [
    'movies.csv --label rating --validate-fraction 0.2 --out model.json',
    'train.parquet --label late --validate test.parquet --trees 2000 --patience 20',
  ],

  summarize(result) {
    const { rows, columns, features, classes, trees, importance } = result;
    const gains = (columns.length > 0 ? columns.map(({ name }) => name) : features).map((name) => ({ name, gain: 0 }));
    ownersOf(result).forEach((owner, j) => (gains[owner]!.gain += importance[j]!));
    const total = importance.reduce((sum, gain) => sum + gain, 0);
    const shown = gains.toSorted((a, b) => b.gain - a.gain).slice(0, MAX_LINES);
    const table = formatColumns([
      ['column', 'share of gain'],
      ...shown.map(({ name, gain }) => [name, `${((100 * gain) / (total || 1)).toFixed(1)}%`]),
    ]);
    const rest =
      gains.length > MAX_LINES ? `\n\nThese are the first of ${gains.length}; --json and --out give all.` : '';
    const about = [
      plural(rows, 'row'),
      plural(trees.length, 'tree'),
      ...(classes ? [`${classes.length} classes`] : []),
    ];
    return `${table}${rest}\n\n${about.join(', ')}`;
  },
};
