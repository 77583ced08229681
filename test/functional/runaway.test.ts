import { expect, test } from 'vitest';
import { RUN_RULES } from '#driver/options.js';
import { runInProcess } from '#engine/testing.js';
import { fixture, imru, loggedEvents, project, scratch } from './harness.js';
import walk from './jobs/walk.js';

test('a run stops exactly at its round limit, and the printed resume takes it to the same bits', async () => {
  const cwd = scratch();
  const flags = ['--evaluators', '1', '--spares', '0', '--json'];
  const cut = await imru(['run', fixture('walk.js'), '--run-id', 'r', '--round-limit', '6', ...flags], { cwd });
  expect(cut).toMatchObject({
    code: 1,
    report: { rounds: 6, error: { code: 'ROUND_LIMIT' }, counts: { failedTasks: 0 } },
  });
  expect(cut.stderr).toMatch(/To go on: .*imru resume r --round-limit 12\n/);
  // The job is done in round 12, which the limit allows.
  const { report } = await imru(['resume', 'r', '--round-limit', '12', '--json'], { cwd });
  expect(report).toMatchObject({ rounds: 12, resultHash: (await runInProcess(walk)).resultHash });
  expect(loggedEvents(cwd, 'r').findLast(({ type }) => type === 'attempt').afterRound).toBe(6);
});

const DIVERGING = `import { defineJob, next, sum } from 'imru';
class Mapper { map() { return 1; } }
class Update {
  initialize() { return next(0); }
  update(_, { round }) { return next(0, { metrics: { loss: round < 3 ? 1 : NaN, round } }); }
}
export default defineJob({ module: import.meta.url, partitions: 1, map: Mapper, reduce: sum, update: Update });`;

test('a metric that turns NaN gives one warning', async () => {
  const cwd = project({ 'job.js': DIVERGING });
  const { stderr } = await imru(['run', 'job.js', '--round-limit', '50', '--spares', '0'], { cwd });
  expect(stderr.match(/warning: the metric.*?;/g)).toEqual(['warning: the metric loss is NaN in round 3;']);
});

test("runInProcess refuses a misspelt option, lets run's own through, and keeps a round limit", async () => {
  const refusal = await runInProcess(walk, { partition: 2 }).catch((error) => error);
  expect(refusal).toMatchObject({ code: 'BAD_OPTION', message: expect.stringContaining('"partition"') });
  const ignored = Object.keys(RUN_RULES).map((name) => [name, null]);
  const own = { params: {}, partitions: 1, seed: 0, data: undefined, signal: undefined, onEvent: undefined };
  const options = { ...Object.fromEntries(ignored), ...own, roundLimit: 3 };
  await expect(runInProcess(walk, options)).rejects.toMatchObject({ code: 'ROUND_LIMIT', report: { rounds: 3 } });
});
