import type { GbtResult } from '#predict';
import { ownersOf } from '#predict/kinds/gbt.js';
import { plural } from '#text';
import type { Algorithm } from '../descriptor.js';
import { MAX_ROWS, noteOfCut } from '../outline.js';
import type { Outline } from '../outline.js';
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
  holdsOut: true,

  summarize(result) {
    const { rows, classes, trees } = result;
    const gains = gainsOf(result);
    const table = formatColumns([
      ['column', 'share of gain'],
      ...gains.slice(0, MAX_LINES).map(([name, percent]) => [name, `${percent.toFixed(1)}%`]),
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

  outline(result) {
    const { rows, classes, trees } = result;
    const gains = gainsOf(result);
    const facts: Outline['facts'] = [
      ['Training rows', rows],
      ['Trees', trees.length],
    ];
    if (classes) facts.push(['Classes', classes.length]);
    const notes = noteOfCut(MAX_ROWS, gains.length, 'largest', 'columns');
    const table = { head: ['column', 'share of gain, %'], rows: gains.slice(0, MAX_ROWS), bars: 1, notes };
    return { facts, table: { title: 'Importances', ...table } };
  },
};

/** Each column's share of the splits' gain, from the largest down. */
function gainsOf(result: GbtResult): [name: string, percent: number][] {
  const { columns, features, importance } = result;
  const gains = (columns.length > 0 ? columns.map(({ name }) => name) : features).map((name) => ({ name, gain: 0 }));
  ownersOf(result).forEach((owner, j) => (gains[owner]!.gain += importance[j]!));
  const total = importance.reduce((sum, gain) => sum + gain, 0);
  return gains.sort((a, b) => b.gain - a.gain).map(({ name, gain }) => [name, (100 * gain) / (total || 1)]);
}
