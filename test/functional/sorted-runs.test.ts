import { expect, test } from 'vitest';
import { EPOCH, rounds, storeRun } from '../stored.js';
import { imru, scratch } from './harness.js';

test('`imru runs --sort` orders by a metric or a parameter, and shows the parameters that differ', async () => {
  const cwd = scratch();
  for (const [i, loss] of [10, NaN, 9, -Infinity].entries()) {
    const params = { rate: (4 - i) / 10, file: 'same.csv' };
    await storeRun(cwd, `r${i}`, { params, events: rounds(2, () => ({ loss })), createdAt: EPOCH + i });
  }
  await storeRun(cwd, 'other', { job: 'count', params: { file: 'other.csv' }, events: [] });
  const [table, falling, byRate, unknown] = await Promise.all(
    [['loss'], ['loss', '--desc', '--json'], ['rate', '--json'], ['los']].map((args) =>
      imru(['runs', '--sort', ...args], { cwd }),
    ),
  );
  expect(table.stdout.split('\n', 5).map((line) => line.split(/ +/).slice(0, 6).join(' '))).toEqual([
    'RUN JOB STATUS loss rate ROUNDS',
    'r3 walk succeeded -Infinity 0.1 2',
    'r2 walk succeeded 9 0.2 2',
    'r0 walk succeeded 10 0.4 2',
    'r1 walk succeeded NaN 0.3 2',
  ]);
  expect(falling.report.map(({ runId }) => runId)).toEqual(['r0', 'r2', 'r3', 'r1', 'other']);
  expect(byRate.report.map(({ runId }) => runId)).toEqual(['r3', 'r2', 'r1', 'r0', 'other']);
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('their metrics are loss') });
});
