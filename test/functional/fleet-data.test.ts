import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jobSource, project, scratch } from './harness.js';
import { watchFleet } from './watched-fleet.js';

/** Changes a file's content alone. */
function edit(path: string, text: string) {
  writeFileSync(path, text);
  utimesSync(path, 1e9, 1e9);
}

async function loadsOf(runClean, runs: object[], options = {}) {
  const loads = [];
  for (const params of runs) loads.push((await runClean(params, options)).loads);
  return loads;
}

test('ten runs load each partition once with a key, and ten times without', async () => {
  const { runClean } = await watchFleet();
  const ten = (keyed: boolean) => Array.from({ length: 10 }, (_, i) => ({ keyed, rate: i + 1 }));
  expect(await loadsOf(runClean, ten(true))).toEqual([4, ...Array(9).fill(0)]);
  expect(await loadsOf(runClean, ten(false))).toEqual(Array(10).fill(4));

  const together = await Promise.all([1, 2, 3].map((rate) => runClean({ name: 'other', rate })));
  expect(together.map(({ loads }) => loads).sort((a, b) => a - b)).toEqual([0, 0, 4]);
});

test('data is loaded again whenever it could differ', async () => {
  const { runClean } = await watchFleet({ evaluators: 1 });
  const file = join(scratch(), 'number');
  edit(file, '11');
  expect(await loadsOf(runClean, [{ file }, { file }])).toEqual([4, 0]);
  edit(file, '22');
  expect(await loadsOf(runClean, [{ file }, { file }])).toEqual([4, 0]);
  expect(await loadsOf(runClean, [{ file }], { seed: 1 })).toEqual([0]);
  expect(await loadsOf(runClean, [{ file }], { partitions: 3 })).toEqual([3]);

  const shape = 'random';
  expect(await loadsOf(runClean, [{ shape }, { shape }])).toEqual([4, 0]);
  expect(await loadsOf(runClean, [{ shape }], { seed: 1 })).toEqual([4]);

  await runClean({ shape: 'instance' });
  const again = await runClean({ shape: 'instance' });
  expect(again.loads).toBe(4);
  expect(again.said('Loader has a key, but loads in every run: its data holds an instance of Box')).toHaveLength(1);
});

test('held data stays under its cap, the least recently used goes first, and closing disposes of the rest', async () => {
  const { fleet, runClean } = await watchFleet({ evaluators: 1, cacheMb: 1 });
  const journal = join(scratch(), 'disposed');
  // Four partitions of 112 kB, so that two runs' data fit.
  const runs = ['a', 'b', 'a', 'c', 'a', 'b'].map((name) => ({ name, width: 14_000, journal }));
  expect(await loadsOf(runClean, runs)).toEqual([4, 4, 0, 4, 0, 3]);
  // Three of these four fit.
  expect(await loadsOf(runClean, Array(3).fill({ width: 40_000, journal }))).toEqual([4, 1, 1]);
  await fleet.close();
  expect(readFileSync(journal, 'utf8').trim().split('\n')).toHaveLength(21);
});

test('runs go where their data is, in whatever order they come', async () => {
  const { start, runClean } = await watchFleet();
  const half = { evaluators: 1 };
  const first = start({ name: 'a', rounds: 1e6, paceMs: 10 }, half);
  await first.until('round');
  const second = await runClean({ name: 'bb' }, half);
  first.cancel();
  await first.report;
  for (const name of ['bb', 'bb', 'a', 'bb', 'a']) {
    const run = await runClean({ name, rate: 2 }, half);
    expect([run.loads, run.pids()[1]]).toEqual([0, (name === 'a' ? first : second).pids()[1]]);
  }
});

const PLANNER = `import { scale } from './scale.js';
class Loader {
  plan(context) {
    return context.reuse(context.params.file, async ({ files, logger }) => {
      logger.warn({ drawn: Math.random() }, 'notice');
      for await (const chunk of files.read(context.params.file)) return [Number(chunk)];
    });
  }
  key({ descriptor }) { return descriptor; }
  load({ descriptor }) { return descriptor * scale; }
}`;

test.each(['this', 'another'])(
  'in %s directory, a plan is reused until its file or the job is edited',
  async (where) => {
    const job = jobSource('context.data', { head: PLANNER, parts: "data: Loader, params: { file: '' }" });
    const folder = project({ 'job.js': job });
    const { fleet, watch } = await watchFleet({ evaluators: 1 });
    const { prepareJob } = await import('#driver/bundle/prepare-job.js');
    const path = join(folder, 'job.js');
    const drawn = new Set();
    const resultAndPlans = async () => {
      const run = watch((hooks) =>
        where === 'this'
          ? fleet.run(path, { params: { file: join(folder, 'number') }, ...hooks })
          : fleet.runFrom({ prepare: () => prepareJob(path), cwd: folder }, { params: { file: 'number' }, ...hooks }),
      );
      const { result } = await run.report;
      return [result, drawn.add(run.said('notice')[0].fields.drawn).size];
    };
    edit(join(folder, 'number'), '11');
    edit(join(folder, 'scale.js'), 'export const scale = 1;');
    for (let i = 0; i < 3; i++) expect(await resultAndPlans()).toEqual([11, 1]);
    edit(join(folder, 'number'), '22');
    expect(await resultAndPlans()).toEqual([22, 2]);
    edit(join(folder, 'scale.js'), 'export const scale = 2;');
    expect(await resultAndPlans()).toEqual([44, 3]);
  },
);
