import { existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jobSource, project, scratch } from './harness.js';
import { watchFleet } from './watched-fleet.js';
import { eventually } from './watched-run.js';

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

test('a plan that was cancelled while it made something to reuse holds up no other', async () => {
  const head = `class Loader {
    plan({ reuse, params }) { return reuse('parts', () => params.hang ? new Promise(() => writeFileSync(params.hang, '')) : [7]); }
    load({ descriptor }) { return descriptor; }
  }
  import { writeFileSync } from 'node:fs';`;
  const folder = project({
    'job.js': jobSource('context.data', { head, parts: "data: Loader, params: { hang: '' }" }),
  });
  const { fleet, watch } = await watchFleet({ evaluators: 1 });
  const start = (hang: string) => watch((hooks) => fleet.run(join(folder, 'job.js'), { params: { hang }, ...hooks }));
  const hung = start(join(folder, 'begun'));
  await eventually(() => existsSync(join(folder, 'begun')));
  const waiting = start('');
  hung.cancel();
  expect([await hung.report, await waiting.report]).toMatchObject([{ status: 'cancelled' }, { result: 7 }]);
});

test.each([
  ['an external package', "import counter from 'counter';", "external: ['counter'],"],
  [
    'a required file',
    "const counter = process.getBuiltinModule('module').createRequire(import.meta.url)('counter');",
    '',
  ],
])('the state of %s does not reach the next run', async (_, head, parts) => {
  const folder = project({
    'job.js': jobSource('++counter.calls', { head, parts: `${parts} partitions: 1` }),
    'node_modules/counter/index.js': 'module.exports = { calls: 0 };',
  });
  const { fleet } = await watchFleet({ evaluators: 1 });
  const result = async () => (await fleet.run(join(folder, 'job.js'))).result;
  expect(await result()).toBe(await result());
});

test("a run that fits the memory limit alone fits it after another's data", async () => {
  const { runClean } = await watchFleet({ evaluators: 1, memoryMb: 400, maxRetries: 0 });
  // Four partitions of 40 MB, and then four of 52 MB.
  const runs = [{ name: 'small' }, { name: 'b' }, { name: 'small' }, { width: 5e6 }, { width: 6.5e6, keyed: false }];
  expect(await loadsOf(runClean, runs)).toEqual([4, 4, 0, 4, 4]);
});
