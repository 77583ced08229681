import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isAlive } from './harness.js';
import { LONG, PACE, WALKS, alteredRuntime, expectClean, mischief, pidOf, startRun } from './watched-run.js';

const MAPPER_POINTS = ['load', 'init', 'broadcast,call=2', 'map,call=3', 'reduce,call=4', 'dispose'];
const UPDATE_POINTS = ['init', 'broadcast,call=2', 'reduce,call=3', 'update,call=4', 'dispose'];

/** Each point comes later in an attempt than the one before, and stays armed one attempt longer: so each gets its own. */
const oneByOne = (action, task, points) => points.map((at, i) => `${action}:task=${task},at=${at},attempts=${i + 1}`);

const loadsOf = (run) => [0, 1, 2, 3].map((partition) => run.said('loaded').filter((it) => it === partition).length);

describe.each(WALKS)('%s', (job) => {
  test.each([0, 3])('survives a kill of the evaluator of partition %i at every point', async (task) => {
    const run = startRun(job, { fault: oneByOne('kill', task, MAPPER_POINTS) });
    const report = await run.report;
    await expectClean(report, run.cwd, job);
    expect(run.failures()).toEqual(
      MAPPER_POINTS.map(() => expect.stringContaining(`partition ${task} killed its evaluator (SIGKILL`)),
    );
    expect(report.counts).toMatchObject({ attempts: 6, failedEvaluators: 6, lostTasks: 12, failedTasks: 0 });
    expect(task === 0 ? loadsOf(run).slice(2) : loadsOf(run).slice(0, 2)).toEqual([1, 1]);
    expect(run.all('evaluator').filter(({ pid }) => isAlive(pid))).toEqual([]);
  });

  test('survives a kill of the update evaluator at every point', async () => {
    const run = startRun(job, { fault: oneByOne('kill', 'update', UPDATE_POINTS) });
    const report = await run.report;
    await expectClean(report, run.cwd, job);
    expect(report.counts).toMatchObject({ attempts: 5, failedEvaluators: 5, lostTasks: 5, failedTasks: 0 });
    expect(loadsOf(run)).toEqual([1, 1, 1, 1]);
  });

  test.each([
    [1, MAPPER_POINTS.slice(0, -1)],
    ['update', UPDATE_POINTS.slice(0, -1)],
  ])('survives a throw of task %s at every point, on the same processes and data', async (task, points) => {
    const run = startRun(job, { fault: oneByOne('throw', task, points) });
    const report = await run.report;
    await expectClean(report, run.cwd, job);
    expect(run.all('failure').map(({ error }) => error.message.split(' ').at(-1))).toEqual(
      points.map((point) => point.split(',')[0]),
    );
    expect(report.counts).toMatchObject({ failedTasks: points.length, failedEvaluators: 0 });
    expect(loadsOf(run)).toEqual([1, 1, 1, 1]);
  });

  test('goes on from a checkpoint when two evaluators die at once, and then a replacement', async () => {
    const run = startRun(job, {
      params: LONG,
      checkpointIntervalMs: 0,
      env: mischief({ ...PACE, attempt: 0 }),
      onEvent(event) {
        if (event.type === 'evaluator' && event.evaluator === 3) process.kill(event.pid, 'SIGKILL');
      },
    });
    const { round } = await run.nth('checkpoint');
    for (const task of ['update', 3]) process.kill(pidOf(run.all('attempt')[0], task), 'SIGKILL');
    const report = await run.report;
    await expectClean(report, run.cwd, job, LONG);
    expect(report.counts.failedEvaluators).toBe(3);
    expect(run.all('attempt').at(-1).afterRound).toBeGreaterThanOrEqual(round);
    expect(loadsOf(run).slice(0, 2)).toEqual([1, 1]);
  });
});

test('a warm spare takes over, and another replaces it when it dies loading', async () => {
  const env = mischief({ ...PACE, attempt: 0 }, { at: 'load', task: 2, attempt: 1, act: 'exit' });
  const run = startRun('walk.js', { params: LONG, spares: 1, env });
  const spare = await run.nth('evaluator', 3);
  process.kill(pidOf(run.all('attempt')[0], 2), 'SIGKILL');
  const report = await run.report;
  await expectClean(report, run.cwd, 'walk.js', LONG);
  expect(pidOf(run.all('attempt')[1], 2)).toBe(spare.pid);
  expect(run.failures()[1]).toContain('partition 2 killed its evaluator (exit code 7');
  expect(report.counts).toMatchObject({ attempts: 3, failedEvaluators: 2 });
  expect(loadsOf(run)).toEqual([1, 1, 2, 2]);
});

/** A runtime that kills the launches that `doomed` picks, before they can say a word. */
const killingLaunches = (doomed) =>
  alteredRuntime((cluster) => {
    const launch = cluster.launch.bind(cluster);
    cluster.launch = (id, slot) => {
      launch(id, slot);
      if (doomed(id)) cluster.kill(id);
    };
  });

test('a death while evaluators are being allocated costs no retry', async () => {
  const run = startRun('walk.js', { maxRetries: 0, runtime: killingLaunches((id) => id < 2) });
  const report = await run.report;
  await expectClean(report, run.cwd, 'walk.js');
  expect(report.counts).toMatchObject({ attempts: 1, failedEvaluators: 2, lostTasks: 0 });
});

test.each([
  [3, 'map'],
  ['update', 'update'],
])('shrinks onto the survivors when the evaluator of task %s cannot be replaced', async (task, at) => {
  const runtime = killingLaunches((id) => id > 2);
  const run = startRun('walk-with-momentum.js', { runtime, fault: `kill:task=${task},at=${at},call=3` });
  await expectClean(await run.report, run.cwd, 'walk-with-momentum.js');
  expect(run.all('warning')[0].message).toContain('3 launches in a row failed');
  expect(run.all('attempt')[1].placement.map(({ tasks }) => tasks)).toEqual([['update'], [0, 1, 2, 3]]);
  expect(loadsOf(run)).toEqual([1, 1, 2, 2]);
});

test('fails with the cause when no evaluator can start', async () => {
  const { error } = await startRun('walk.js', { env: { NODE_OPTIONS: '--no-such-flag' } }).report;
  expect(error).toMatchObject({ code: 'LAUNCH_FAILED', message: expect.stringContaining('--no-such-flag') });
});

test('exits and throws in dispose() during a recovery join it', async () => {
  const env = mischief(
    { at: 'dispose', task: 0, attempt: 0, act: 'throw' },
    { at: 'dispose', task: 'update', attempt: 0, act: 'exit' },
  );
  const run = startRun('walk.js', { env, fault: 'throw:task=3,at=map,call=3' });
  const report = await run.report;
  await expectClean(report, run.cwd, 'walk.js');
  expect(report.counts).toMatchObject({ attempts: 2, failedTasks: 2, failedEvaluators: 1, lostTasks: 1 });
});

test('exits and throws in dispose() after the outcome is stored are counted, and never retried', async () => {
  const env = mischief(
    { at: 'dispose', task: 0, act: 'throw' },
    { at: 'dispose-data', task: 3, act: 'exit' },
    { at: 'dispose', task: 'update', act: 'throw' },
  );
  const stored = [];
  const run = startRun('walk.js', {
    env,
    onEvent(event) {
      if (event.type === 'log' && event.message !== 'loaded') {
        stored.push(JSON.parse(readFileSync(join(run.folder, 'outcome.json'), 'utf8')).status);
      }
    },
  });
  const report = await run.report;
  await expectClean(report, run.cwd, 'walk.js');
  expect(stored).toEqual(['succeeded', 'succeeded', 'succeeded']);
  expect(report.counts).toMatchObject({ attempts: 1, failedTasks: 2, failedEvaluators: 1 });
});
