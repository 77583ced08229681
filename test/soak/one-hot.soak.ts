import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '#driver';
import { kmeans, linear, logistic } from '#ml';
import { project } from '../functional/harness.js';
import { sequence } from '../training.js';

function tableOf(rows: number, oneHot: string[], category: (row: number, random: () => number) => number) {
  const random = sequence();
  const lines = Array.from({ length: rows }, (_, row) => {
    const codes = oneHot.map(() => category(row, random));
    return `${codes.map((code) => `v${code}`).join()},${Number(Math.sin(codes[0]) + random() > 0.5)}\n`;
  });
  const home = project({ 'table.csv': `${oneHot.join()},y\n${lines.join('')}` });
  return { home, params: { file: join(home, 'table.csv'), label: 'y', oneHot } };
}

const JOBS = [
  ['linear', linear, { l2: 1 }],
  ['logistic', logistic, {}],
  ['kmeans', kmeans, { k: 4, maxRounds: 10 }],
];

test.each(JOBS)('%s fits 120,000 rows of 500 one-hot features within 200 MB', async (_, job, own) => {
  const { home, params } = tableOf(120_000, 'abcdefghij'.split(''), (_, random) => Math.floor(50 * random()));
  const { result, counts } = await run(job, { home, params: { ...params, ...own }, evaluators: 1, memoryMb: 200 });
  expect([result.rows, result.features.length, counts.failedEvaluators]).toEqual([120_000, 500, 0]);
});

test.each(JOBS)('%s fits a column of a million categories', async (_, job, own) => {
  const { home, params } = tableOf(1_100_000, ['a'], (row) => row % 1_000_000);
  const { result } = await run(job, { home, params: { ...params, ...own }, evaluators: 2 });
  expect([result.rows, result.features.length]).toEqual([1_100_000, 1_000_000]);
});
