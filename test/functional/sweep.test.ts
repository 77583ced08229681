import { readdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { resume as resumeRun } from '#driver';
import { resume, sweep } from '#workflow';
import { suggest } from '#workflow/sweep/suggest.js';
import { imru, isAlive, startImru } from './harness.js';
import { eventually, workspace } from './workflow-harness.js';

const objective = { metric: 'loss', direction: 'minimize' };
const grid = (space, rest = {}) => ({ job: './job.js', objective, algorithm: 'grid', space, ...rest });
const statuses = ({ trials }) => trials.map(({ status }) => status);

test('a killed sweep goes on with its own code, repeats nothing, and can be given more trials', async () => {
  const search = { objective, algorithm: 'tpe', space: { x: { min: 0, max: 5 } }, seed: 7 };
  const expected = [];
  while (expected.length < 3) {
    const params = suggest(search, expected);
    expected.push({ params, status: 'succeeded', value: (params.x - 2) * (params.x - 2) + 1 / 2 });
  }
  const xs = expected.map(({ params }) => Number(params.x));
  const space = workspace({ 's.json': { ...search, job: './job.js', params: { holdAt: xs[1] }, maxTrials: 2 } });
  const flags = ['--run-id', 's', '--evaluators', '1', '--checkpoint-interval-ms', '0'];
  const manager = startImru(['sweep', 's.json', ...flags], space);
  const cutOff = await eventually(async () => (await space.stored('s')).trials[1].runId);
  await eventually(() => space.events(cutOff, 'checkpoint').some(({ round }) => round > 0));
  await expect(resume('s', { home: space.home })).rejects.toMatchObject({ code: 'RUN_LOCKED' });
  const removal = await imru(['rm', (await space.stored('s')).trials[0].runId], space);
  expect(removal).toMatchObject({ code: 2, stderr: expect.stringContaining('is part of s, which is running') });
  const { startedAt } = (await space.stored('s')).trials[1];
  await eventually(() => space.lines('.imru/runs/s/workflow.jsonl').at(-1).includes('"alive"'));
  manager.child.kill('SIGKILL');
  await manager.ended;
  expect(await space.stored('s')).toMatchObject({ status: 'interrupted', tally: { done: 1, left: 1 } });
  const { createdAt, durationMs } = await space.stored('s');
  expect(createdAt + durationMs - startedAt).toBeGreaterThanOrEqual(1000);
  await expect(resumeRun('s', { home: space.home })).rejects.toThrow('resume() from imru/workflow');

  for (const name of ['open', 'job.js', 's.json']) writeFileSync(space.path(name), '');
  const report = await resume('s', { home: space.home });
  expect(report).toMatchObject({ endedBy: 'maxTrials', trials: expected.slice(0, 2) });
  expect(report.trials[1].runId).toBe(cutOff);
  expect(space.events(cutOff, 'attempt')[1].afterRound).toBeGreaterThan(0);

  const more = await imru(
    ['resume', 's', '--max-trials', '3', '--json', '--out', 'best.json', '--csv', 't.csv'],
    space,
  );
  const best = expected.toSorted((a, b) => a.value - b.value)[0];
  expect(more).toMatchObject({ code: 0, report: { runId: 's', status: 'succeeded', best, trials: expected } });
  expect(space.lines('starts').map(Number)).toEqual(xs);
  expect(space.json('best.json')).toEqual({ x: best.params.x, loss: best.value });

  const [runs, csv, logs] = await Promise.all(
    [
      ['runs', '--json'],
      ['status', 's', '--csv'],
      ['logs', 's', '--task', '3'],
    ].map((args) => imru(args, space)),
  );
  expect(runs.report).toMatchObject([{ runId: 's', kind: 'sweep', status: 'succeeded' }]);
  expect(csv.stdout.trim().split('\n')).toEqual(space.lines('t.csv'));
  expect(space.lines('t.csv')[2]).toBe(`2,succeeded,${expected[1].value},${xs[1]},${cutOff},`);
  expect(logs.stdout).toBe(`[trial 3] [partition 0] x is ${xs[2]}\n`);
  await imru(['rm', 's'], space);
  expect(readdirSync(space.path('.imru/runs'))).toEqual([]);
});

test('NaN, no metric and an exception are failures, which end the sweep at their limit', async () => {
  const kinds = ['nan', 'mute', 'throw', 'plain'];
  const space = workspace({ 's.json': grid({ kind: { values: kinds } }, { maxFailedTrials: 3 }) });
  const { code, report, stderr } = await imru(['sweep', 's.json', '--evaluators', '1', '--json'], space);
  expect({ code, ...report }).toMatchObject({ code: 1, status: 'failed', best: null, endedBy: 'maxFailedTrials' });
  expect(report.trials.map(({ status, value, error }) => [status, value, error])).toEqual([
    ['failed', null, 'its last loss is NaN'],
    ['failed', null, 'it reported no metric "loss"; it has other'],
    ['failed', null, 'the update task threw FatalError: no such bowl'],
  ]);
  expect(stderr).toContain(`imru resume ${report.runId} --max-failed-trials 6\n`);
  const more = await resume(report.runId, { home: space.home, maxFailedTrials: 4 });
  expect(more).toMatchObject({ endedBy: 'grid', best: { params: { kind: 'plain' }, value: 4.5 } });
});

test('an objective that the first finished trial lacks ends the sweep, and its metrics are listed', async () => {
  const space = workspace({ 's.json': grid({ kind: { values: ['throw', 'mute', 'plain'] } }) });
  const { code, report, stderr } = await imru(['sweep', 's.json', '--evaluators', '1', '--json'], space);
  expect([code, statuses(report)]).toEqual([2, ['failed', 'failed']]);
  expect(report.error.message).toMatch(/no metric "loss"; it has other; set objective.metric/);
  expect(stderr).not.toContain('To go on');
});

test('the goal ends the sweep and its running trials, on no more evaluators than given', async () => {
  const { cwd, home, lines } = workspace();
  const rest = { objective: { ...objective, goal: 0.5 }, params: { holdAt: 9, meet: 2 }, parallelTrials: 5 };
  const report = await sweep(grid({ x: { values: [9, 4, 2, 3] } }, rest), { cwd, home, evaluators: 2, keep: false });
  expect(statuses(report)).toEqual(['cancelled', 'succeeded', 'succeeded']);
  expect(report).toMatchObject({ endedBy: 'goal', best: { params: { x: 2 }, value: 0.5 } });
  expect(Math.max(...lines('census').map(Number))).toBe(2);
  expect(lines('mappers').map(Number).filter(isAlive)).toEqual([]);
  expect(readdirSync(`${home}/runs`)).toEqual([]);
});

test('the median rule stops a trial that would never end, by curves from before a resume', async () => {
  const { cwd, home, events } = workspace();
  const rest = { params: { rounds: 6, holdAt: 9 }, earlyStopping: 'median', maxFailedTrials: 1, maxTrials: 3 };
  const { runId } = await sweep(grid({ x: { values: [1, 2, 3, 9] } }, rest), { cwd, home, evaluators: 1 });
  const report = await resume(runId, { home, maxTrials: 10 });
  expect(statuses(report)).toEqual(['succeeded', 'succeeded', 'succeeded', 'stopped']);
  expect(report.trials[3]).toMatchObject({ round: 4, value: 49.25 });
  expect(events(report.trials[3].runId, 'ended')).toMatchObject([{ status: 'cancelled' }]);
});

test('halving stops a trial that would never end, also against trials that were stopped before a resume', async () => {
  const { cwd, home, stored } = workspace();
  const rest = { params: { rounds: 16, holdAt: 9 }, earlyStopping: 'halving', maxTrials: 2 };
  const { runId } = await sweep(grid({ x: { values: [3, 5, 9, 2] } }, rest), { cwd, home, evaluators: 1 });
  const { trials, best } = await resume(runId, { home, maxTrials: 10 });
  expect(trials.map(({ status, round }) => `${status} ${round}`)).toEqual([
    'succeeded 16',
    'stopped 2',
    'stopped 2',
    'succeeded 16',
  ]);
  expect(trials[2]).toMatchObject({ value: 49.5, reason: expect.stringContaining('ranked 3 of 3 after 2 reports') });
  expect(best.params).toEqual({ x: 2 });
  expect((await stored(runId)).tally).toEqual({ running: 0, failed: 0, done: 4, stopped: 2, left: 0 });

  const [status, runs] = await Promise.all([
    imru(['status', trials[2].runId], { cwd }),
    imru(['runs', '--all', '--sort', 'loss', '--desc'], { cwd }),
  ]);
  expect(status.stdout).toMatch(
    /status +stopped\npart of .* trial 3, .* after round 2, at loss 49.5: it ranked 3 of 3/,
  );
  expect(status.stdout).not.toMatch(/to go on|CANCELLED/);
  expect(runs.stdout.split('\n')[1].split(/ +/).slice(0, 4)).toEqual([trials[2].runId, 'job', 'stopped', '49.5']);
});

test('a random search ends when its space is used up, and runs a deleted best trial again for --out', async () => {
  const space = workspace();
  const { cwd, home } = space;
  const definition = grid({ x: { min: 1, max: 5, type: 'int' } }, { algorithm: 'random', maxTrials: 9 });
  const { runId, trials, best, endedBy } = await sweep(definition, { cwd, home, evaluators: 1 });
  expect([endedBy, trials.map(({ params }) => params.x).sort((a, b) => a - b)]).toEqual(['space', [1, 2, 3, 4, 5]]);

  const removal = await imru(['rm', best.runId], space);
  expect(removal).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^warning: .* the result of its best trial/),
  });
  expect((await resume(runId, { home, maxTrials: 20, out: space.path('best.json') })).trials).toEqual(trials);
  expect(space.json('best.json')).toEqual({ x: 2, loss: 0.5 });
});

test('a listener that throws fails the sweep', async () => {
  const { cwd, home } = workspace();
  const onEvent = () => Promise.reject(new Error('deaf'));
  const failure = await sweep(grid({ x: { values: [1] } }), { cwd, home, onEvent }).catch((error) => error);
  expect(failure.report).toMatchObject({ status: 'failed', error: { message: 'onEvent threw Error: deaf' } });
});
