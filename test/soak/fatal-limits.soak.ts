import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { LONG, PACE, expectClean, mischief, pidOf, startResume, startRun } from '../functional/watched-run.js';

test.each([
  ['fill-heap', 'out of memory', 'raise --memory-mb (try 400) or --evaluators'],
  ['fill-arrays', 'out of memory', 'raise --memory-mb (try 400) or --evaluators'],
  ['exit', 'exit code 7', 'look for process.exit()'],
  ['throw-later', 'uncaught Error: mischief', 'imru logs'],
])('a partition that does %s each time fails the job, with its name, host, cause and a cure', async (act, why, fix) => {
  const env = mischief({ at: 'map', task: 3, round: 2, act });
  const { error, counts } = await startRun('walk.js', { env, memoryMb: 200, maxRetries: 1 }).report;
  expect(error.code).toBe('RETRIES_EXHAUSTED');
  expect(error.message).toContain(`partition 3 killed its evaluator in 2 of 2 attempts (${why} on ${hostname()})`);
  expect(error.message).toContain(fix);
  expect(counts).toMatchObject({ attempts: 2, failedEvaluators: 2 });
});

test('garbage that can be collected does not count against the memory limit', async () => {
  const env = mischief({ at: 'map', task: 3, round: 2, act: 'churn', mb: 100 });
  const run = startRun('walk.js', { env, memoryMb: 300, maxRetries: 0 });
  await expectClean(await run.report, run.cwd, 'walk.js');
  expect(run.said('churn')).toEqual([3]);
});

test('maxFailedFraction allows one loss in three, and fails the job at two', async () => {
  const options = { params: LONG, env: mischief(PACE), maxFailedFraction: 0.5, fault: 'kill:task=0,at=map' };
  const run = startRun('walk.js', options);
  const second = await run.nth('attempt', 1);
  for (const task of [0, 3]) process.kill(pidOf(second, task), 'SIGKILL');
  const { error, counts } = await run.report;
  expect(error).toMatchObject({ code: 'TOO_MANY_FAILURES', message: expect.stringContaining('2 of 3 evaluators') });
  expect(counts).toMatchObject({ attempts: 2, failedEvaluators: 3 });
});

test('with recoverUpdate off, a lost update evaluator fails the job, which can be resumed', async () => {
  const run = startRun('walk.js', { recoverUpdate: false, evaluators: 1, fault: 'kill:task=update,at=update,call=5' });
  expect((await run.report).error.code).toBe('UPDATE_LOST');
  await expectClean(await startResume(run.cwd).report, run.cwd, 'walk.js');
});

test.each([
  ['large', /limit of 1 GiB/],
  ['deep', /more than 100 deep/],
])('a value that is too %s is refused without a retry', async (shape, limit) => {
  const { error, counts } = await startRun('past-limits.js', { params: { shape }, evaluators: 1 }).report;
  expect(error).toMatchObject({ code: 'BAD_VALUE', message: expect.stringMatching(limit) });
  expect(counts.attempts).toBe(1);
});
