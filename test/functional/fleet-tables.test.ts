import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '#driver';
import { logistic } from '#ml';
import { sequence } from '../training.js';
import { jobSource, project } from './harness.js';
import { watchFleet } from './watched-fleet.js';

// "planning" goes to the logger of the run, whose lines are not replayed with a reused plan.
const LOADER = `import { loadTable, planTable } from 'imru/data';
class Loader {
  plan(context) {
    const reuse = (key, make) => context.reuse(key, (own) => (context.logger.warn('planning'), make(own)));
    return planTable({ files: [context.params.folder], exclude: context.params.exclude }, { ...context, reuse });
  }
  key({ descriptor }) { return descriptor; }
  load({ descriptor }, context) { context.logger.warn('loading'); return loadTable(descriptor, context); }
}`;

test('a table is planned and loaded again only when its files or options change', async () => {
  const parts = "data: Loader, params: { folder: '', exclude: ['z'] }";
  const path = join(project({ 'job.js': jobSource('[...context.data.values]', { head: LOADER, parts }) }), 'job.js');
  const folder = project({});
  const write = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    utimesSync(join(folder, name), 1e9, 1e9);
  };
  const { fleet, watch } = await watchFleet({ evaluators: 1 });
  const outcome = async (params = {}) => {
    const run = watch((hooks) => fleet.run(path, { params: { folder, ...params }, ...hooks }));
    const { result } = await run.report;
    expect(run.said('left out the columns')).toHaveLength(1);
    return [result, run.said('planning').length, run.said('loading').length];
  };

  write('a.csv', 'x,z,name\n1,5,a\n');
  expect(await outcome()).toEqual([[1], 1, 1]);
  expect(await outcome()).toEqual([[1], 0, 0]);
  write('a.csv', 'x,z,name\n2,5,a\n');
  expect(await outcome()).toEqual([[2], 1, 1]);
  write('b.csv', 'x,z,name\n3,6,b\n');
  expect(await outcome()).toEqual([[2, 3], 1, 1]);
  expect(await outcome({ exclude: ['x'] })).toEqual([[5, 6], 1, 1]);
});

test('an algorithm that runs again and again has the bits of a run alone', async () => {
  const random = sequence(1);
  const rows = Array.from({ length: 30_000 }, () => [random(), random(), Number(random() < 0.4)].join());
  const file = join(project({ 'rows.csv': ['a,b,y', ...rows].join('\n') }), 'rows.csv');
  const { fleet } = await watchFleet({ evaluators: 1 });
  const params = { file, label: 'y', l2: 3 };
  for (const other of [
    { classWeight: 'balanced' },
    { l2: 1 },
    { standardize: true },
    { validateFraction: 0.2 },
    { exclude: ['a'] },
  ]) {
    await fleet.run(logistic, { params: { ...params, ...other } });
  }
  const alone = await run(logistic, { params, evaluators: 1, home: project({}) });
  expect((await fleet.run(logistic, { params })).resultHash).toBe(alone.resultHash);
});
