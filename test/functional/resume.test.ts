import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { imru, isAlive, scratch } from './harness.js';
import { startCliRun } from './watched-cli.js';
import { LONG, PACE, WALKS, eventually, expectClean, mischief, startResume, startRun } from './watched-run.js';

test.each(WALKS)('%s resumes after its driver is killed while mappers spin', async (job) => {
  const sockets = scratch();
  const env = { ...mischief(PACE, { at: 'map', act: 'spin', after: 'spin' }), TMPDIR: sockets };
  const run = startCliRun(job, ['--checkpoint-interval-ms', '0', '--spares', '1'], env);
  const { cwd } = run;
  await run.nth('evaluator', 3);
  const { round } = await run.nth('checkpoint');
  await run.nth('round', round + 1);
  writeFileSync(join(cwd, 'spin'), '');
  await eventually(() => run.output.stderr.includes('] spin'));
  expect(readdirSync(sockets)).toHaveLength(1);
  run.child.kill('SIGKILL');
  const pids = run.all('evaluator').map(({ pid }) => pid);
  await eventually(() => !pids.some(isAlive), 5000);
  expect(readdirSync(sockets)).toEqual([]);
  expect((await imru(['status', 'r', '--json'], { cwd })).report.status).toBe('interrupted');

  rmSync(join(cwd, 'source'), { recursive: true });
  const held = mischief({ at: 'update', round: LONG.rounds, act: 'wait', file: 'go' });
  const resumes = [0, 1].map(() => imru(['resume', 'r', '--evaluators', '3', '--json'], { cwd, env: held }));
  const refused = await Promise.race(resumes);
  expect([refused.code, refused.report.error.code]).toEqual([2, 'RUN_LOCKED']);
  writeFileSync(join(cwd, 'go'), '');
  const { report } = (await Promise.all(resumes)).find((it) => it !== refused);
  await expectClean(report, cwd, job, LONG);
  expect(report.counts).toMatchObject({ attempts: 2, lostTasks: 5 });
  expect(run.all('attempt')[1].placement).toHaveLength(4);
  expect(run.all('attempt')[1].afterRound).toBeGreaterThanOrEqual(round);
});

test.each(WALKS)('%s resumes after a cancel, on one evaluator', async (job) => {
  const run = startRun(job, { params: LONG, checkpointIntervalMs: 0, env: mischief(PACE) });
  const { round } = await run.nth('checkpoint');
  expect(await run.cancel()).toMatchObject({ status: 'cancelled', error: { code: 'CANCELLED' } });
  const resumed = startResume(run.cwd, { evaluators: 1 });
  await expectClean(await resumed.report, run.cwd, job, LONG);
  expect(resumed.all('attempt')).toMatchObject([{ attempt: 1, placement: [{}, { tasks: [0, 1, 2, 3] }] }]);
  expect(resumed.all('attempt')[0].afterRound).toBeGreaterThanOrEqual(round);
});

test('resumes after exhausted retries, from the last round, with a fresh allowance', async () => {
  const env = mischief({ at: 'map', task: 1, round: 8, act: 'throw' });
  const run = startRun('walk.js', { env, maxRetries: 1 });
  expect(await run.report).toMatchObject({ rounds: 7, error: { code: 'RETRIES_EXHAUSTED' } });
  const resumed = startResume(run.cwd, { fault: 'throw:task=0,at=map' });
  const report = await resumed.report;
  await expectClean(report, run.cwd, 'walk.js');
  expect(resumed.all('attempt')[0].afterRound).toBe(7);
  expect(report.counts).toMatchObject({ attempts: 4, failedTasks: 3 });

  const again = startResume(run.cwd);
  expect(await again.report).toEqual(report);
  expect(again.all('started')).toEqual([]);
  expect(await startResume(run.cwd, { keep: false }).report).toEqual(report);
  expect(existsSync(run.folder)).toBe(false);
});

test.each([
  ['succeeded', undefined],
  ['failed', 'throw:task=0,at=map'],
])('keep: false leaves nothing of a run that has %s', async (status, fault) => {
  const run = startRun('walk.js', { keep: false, evaluators: 1, maxRetries: 0, fault });
  expect((await run.report).status).toBe(status);
  expect(readdirSync(join(run.cwd, '.imru/runs'))).toEqual([]);
});
