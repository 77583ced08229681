import { expect, test } from 'vitest';
import { example, fixture, imru } from './harness.js';

const SETTINGS = '--set dims=100 --set iterations=200 --chunk-bytes 8 --partitions 8 --evaluators 8 --max-retries 3';

const broadcastReduce = (job, flags) => imru(['run', job, '--json', ...SETTINGS.split(' '), ...flags]);
const injected = (...flags) => broadcastReduce(example('broadcast-reduce.ts'), flags);
const failing = (...settings) =>
  broadcastReduce(
    fixture('failing-broadcast.ts'),
    settings.flatMap((setting) => ['--set', setting]),
  );

function counts(attempts, startedTasks, completedTasks, failedTasks, lostTasks, failedEvaluators) {
  return { attempts, startedTasks, completedTasks, failedTasks, lostTasks, failedEvaluators };
}

function expectSuccess({ code, stderr, report }) {
  expect(code, stderr).toBe(0);
  expect(report).toMatchObject({ status: 'succeeded', rounds: 200, result: Array(100).fill(1600) });
}

const EXITS = counts(4, 36, 33, 0, 3, 3);
const THROWS = counts(4, 36, 33, 3, 0, 0);

test.each([
  ['nothing fails', () => injected(), counts(1, 9, 9, 0, 0, 0)],
  ['partition 2 exits at its 10th map', () => failing(), EXITS],
  ['partition 2 throws at its 10th map', () => failing('how=throw'), THROWS],
  ['partition 2 exits in its constructor', () => failing('at=constructor'), EXITS],
  ['partition 2 throws in its constructor', () => failing('at=constructor', 'how=throw'), THROWS],
  ['--fault kills partition 2', () => injected('--fault', 'kill:task=2,at=map,call=10,attempts=3'), EXITS],
])('succeeds when %s', async (_, start, expected) => {
  const outcome = await start();
  expectSuccess(outcome);
  expect(outcome.report.counts).toEqual(expected);
});

test('succeeds when partitions 2 and 3 both exit', async () => {
  const outcome = await failing('victims=[2,3]');
  expectSuccess(outcome);
  const lost = outcome.report.counts.lostTasks;
  expect([3, 4, 5, 6]).toContain(lost);
  expect(outcome.report.counts).toEqual(counts(4, 36, 36 - lost, 0, lost, lost));
});

test.each([
  ['partition 2 exits in every attempt', () => failing('attempts=99'), 'RETRIES_EXHAUSTED', counts(4, 36, 32, 0, 4, 4)],
  ['partition 2 throws FatalError', () => failing('how=fatal'), 'TASK_FAILED', counts(1, 9, 8, 1, 0, 0)],
  [
    'the update evaluator exits and is not to be recovered',
    () => injected('--no-recover-update', '--fault', 'kill:task=update,at=update,call=10'),
    'UPDATE_LOST',
    counts(1, 9, 8, 0, 1, 1),
  ],
])('fails when %s', async (_, start, errorCode, expected) => {
  const { code, stderr, report } = await start();
  expect(code, stderr).toBe(1);
  expect(report).toMatchObject({ status: 'failed', error: { code: errorCode }, counts: expected });
  expect(report).not.toHaveProperty('result');
});
