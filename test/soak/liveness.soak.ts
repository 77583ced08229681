import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { isAlive, scratch } from '../functional/harness.js';
import { startCliRun } from '../functional/watched-cli.js';
import { LONG, PACE, alteredRuntime, expectClean, mischief, pidOf, startRun } from '../functional/watched-run.js';

const heartbeatTimeoutMs = 1000;
const THREE_TIMEOUTS_MS = 3 * heartbeatTimeoutMs + 200;
const UNTROUBLED = { attempts: 1, failedEvaluators: 0 };

/** Keeps a run from ending before `file` exists. */
const lastRoundAwaits = (file: string) => ({ at: 'update', round: LONG.rounds, act: 'wait', file });

test('a map and an update that block for three time-outs are not evicted, with 50 MB on their way', async () => {
  const params = { rounds: 3, dims: 50e6 / 8 };
  const env = mischief(
    // Partition 1's output goes to the evaluator of partition 0.
    { at: 'map', task: 0, round: 2, act: 'spin', ms: THREE_TIMEOUTS_MS },
    // This one blocks just after the next broadcast, while the total comes.
    { at: 'update', round: 2, act: 'spin-soon', ms: THREE_TIMEOUTS_MS },
    { at: 'update', round: 3, act: 'spin', ms: THREE_TIMEOUTS_MS },
  );
  const run = startRun('walk.js', { params, env, evaluators: 4, heartbeatTimeoutMs });
  const report = await run.report;
  expect([...run.said('spin'), ...run.said('spin-soon')]).toEqual([0, 'update', 'update']);
  expect(report.counts).toMatchObject(UNTROUBLED);
  await expectClean(report, run.cwd, 'walk.js', params);
});

test('a frozen evaluator is replaced and killed', async () => {
  const fault = ['freeze:task=1,at=map,call=2', 'freeze:task=update,at=update,call=4,attempts=2'];
  const run = startRun('walk-with-momentum.js', { fault, heartbeatTimeoutMs });
  const report = await run.report;
  await expectClean(report, run.cwd, 'walk-with-momentum.js');
  expect(run.failures()).toEqual([0, 1].map(() => expect.stringContaining('no heartbeat for 1000 ms')));
  expect(run.all('evaluator').filter(({ pid }) => isAlive(pid))).toEqual([]);
});

test.each([2, 'update'])('the evaluator of task %s, replaced and then thawed, changes nothing', async (task) => {
  // As on a host that is out of reach, the driver's kill does not arrive.
  const runtime = alteredRuntime((cluster) => (cluster.kill = () => {}));
  const thawed = join(scratch(), 'thawed');
  const env = mischief({ ...PACE, attempt: 0 }, { ...PACE, attempt: 1, ms: 1 }, lastRoundAwaits(thawed));
  const run = startRun('walk.js', { params: LONG, runtime, env, heartbeatTimeoutMs });
  await run.nth('round', 2);
  const pid = pidOf(run.all('attempt')[0], task);
  process.kill(pid, 'SIGSTOP');
  await run.nth('attempt', 1);
  await run.nth('round', run.all('round').length);
  process.kill(pid, 'SIGCONT');
  writeFileSync(thawed, '');
  const report = await run.report;
  await expectClean(report, run.cwd, 'walk.js', LONG);
  expect(report.counts).toMatchObject({ attempts: 2, failedEvaluators: 1 });
  expect(isAlive(pid)).toBe(false);
});

test('stopping and continuing all processes together costs no retry', async () => {
  const flags = ['--heartbeat-timeout-ms', `${heartbeatTimeoutMs}`, '--round-timeout-ms', '3000', '--max-retries', '0'];
  const run = startCliRun('walk.js', flags, mischief({ ...PACE, ms: 1 }, lastRoundAwaits('thawed')));
  await run.nth('round');
  const pids = [run.child.pid, ...run.all('evaluator').map(({ pid }) => pid)];
  for (const pid of pids) process.kill(pid, 'SIGSTOP');
  await setTimeout(THREE_TIMEOUTS_MS);
  writeFileSync(join(run.cwd, 'thawed'), '');
  for (const pid of pids) process.kill(pid, 'SIGCONT');
  const report = JSON.parse((await run.ended).stdout);
  expect(report.counts).toMatchObject(UNTROUBLED);
  await expectClean(report, run.cwd, 'walk.js', LONG);
});

test('a round past its time-out is run again without the evaluator that hangs', async () => {
  const env = mischief({ at: 'map', task: 2, round: 3, attempt: 0, act: 'spin' });
  const run = startRun('walk.js', { env, roundTimeoutMs: 1500 });
  await expectClean(await run.report, run.cwd, 'walk.js');
  expect(run.failures()).toEqual(['a round timed out (after 1500 ms)', expect.stringContaining('partition 2 hung')]);
});

test('a partition that hangs every time is named', async () => {
  const env = mischief({ at: 'map', task: 1, round: 2, act: 'wait', file: '/no/such/file' });
  const { error } = await startRun('walk.js', { env, roundTimeoutMs: 1000, maxRetries: 1 }).report;
  expect(error.code).toBe('RETRIES_EXHAUSTED');
  expect(error.message).toMatch(/^partition 1 hung in \d of 2 attempts .*--round-timeout-ms/);
});
