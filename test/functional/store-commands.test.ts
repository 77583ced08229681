import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { imru, scratch, startImru } from './harness.js';
import { LONG, PACE, eventually, mischief, startRun } from './watched-run.js';

test('a live run is listed, followed, kept from removal and cancelled from another process', async () => {
  const run = startRun('walk.js', { params: LONG, evaluators: 1, env: mischief({ ...PACE, ms: 200 }) });
  const { cwd } = run;
  await run.nth('started');
  const follower = startImru(['logs', 'r', '--follow'], { cwd });
  await run.nth('round');
  await eventually(() => follower.output.stdout.includes('[partition 3] loaded'));
  expect((await imru(['runs'], { cwd })).stdout).toMatch(/^RUN +JOB +STATUS.*\nr +walk +running/);
  expect(await imru(['rm', 'r'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining('imru cancel r') });
  expect((await startRun('walk.js', { cwd }).report).error.code).toBe('RUN_EXISTS');

  expect(await imru(['cancel', 'r'], { cwd })).toMatchObject({ code: 0, stderr: 'Run r has ended: cancelled.\n' });
  expect((await run.report).status).toBe('cancelled');
  const followed = await follower.ended;
  expect([followed.code, followed.stdout.match(/loaded/g).length]).toEqual([0, 4]);
  expect((await imru(['status', 'r'], { cwd })).stdout).toMatch(/status +cancelled[^]*imru resume r/);
  expect((await imru(['cancel', 'r'], { cwd })).stderr).toContain('is not running');
});

test('a run that is not kept can be cancelled', async () => {
  const run = startRun('walk.js', { params: LONG, evaluators: 1, env: mischief(PACE), keep: false });
  await run.nth('round');
  expect((await imru(['cancel', 'r'], { cwd: run.cwd })).code).toBe(0);
  expect((await run.report).status).toBe('cancelled');
  expect(readdirSync(join(run.cwd, '.imru/runs'))).toEqual([]);
});

test('status, logs and rm of a finished run, beside a damaged one', async () => {
  const run = startRun('walk.js', { evaluators: 1, env: mischief({ at: 'map', task: 2, attempt: 0, act: 'throw' }) });
  const { cwd } = run;
  const { resultHash, counts, result } = await run.report;
  const broken = join(cwd, '.imru/runs/broken');
  mkdirSync(broken);
  writeFileSync(join(broken, 'run.json'), '{');

  const runs = await imru(['runs', '--json'], { cwd });
  const metrics = { distance: result.distance };
  expect(runs.report).toMatchObject([{ runId: 'r', status: 'succeeded', rounds: 12, resultHash, counts, metrics }]);
  expect(runs.stderr).toMatch(/warning: .*broken.run\.json is damaged/);
  expect((await imru(['status', 'r', '--json'], { cwd })).report).toEqual({
    ...runs.report[0],
    trace: expect.any(Object),
  });

  const { stdout } = await imru(['logs', 'r', '--task', '2'], { cwd });
  expect(stdout).toMatch(/^\[partition 2\] loaded$[^]*^attempt 0: partition 2 threw[^]*mischief\.js:\d+/m);
  expect(stdout).not.toContain('partition 1');
  expect((await imru(['logs', 'r', '--task', '4'], { cwd })).stderr).toContain('its partitions are 0 to 3');

  expect((await imru(['rm', 'r', 'absent'], { cwd })).code).toBe(2);
  expect(existsSync(run.folder)).toBe(true);
  expect((await imru(['rm', 'r', 'broken'], { cwd })).code).toBe(0);
  expect(readdirSync(join(cwd, '.imru/runs'))).toEqual([]);
});

test.each([
  [['status', 'absent'], 'RUN_NOT_FOUND'],
  [['resume', 'absent'], 'RUN_NOT_FOUND'],
  [['rm', '..'], 'cannot be a run id'],
])('imru %j is refused, and makes no store', async (args, message) => {
  const cwd = scratch();
  expect(await imru(args, { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(readdirSync(cwd)).toEqual([]);
});
