import { expect, test } from 'vitest';
import { Transcript } from '../../../../test/simulation/transcript.js';

test('after three failed launches, survivors share the partitions', () => {
  const run = Transcript.running({ evaluators: 3 });
  run.exits(2);
  run.stop();
  expect(run.exits(4).at(-1)).toBe('launch e5');
  expect(run.exits(5).at(-1)).toBe('launch e6');
  expect(run.exits(6)).toEqual([
    'the evaluator of partitions 2–3 did not start (SIGKILL on its host)',
    '3 launches in a row failed; going on with 2 mapper evaluators',
    'attempt 1 after round 0: e0=update e1=0,1,2 e3=3,4,5',
  ]);
});

test('a mapper evaluator takes over the update task when nothing else can be launched', () => {
  const run = Transcript.running();
  run.exits(0);
  run.stop();
  expect([3, 4, 5].flatMap((id) => run.exits(id)).at(-1)).toBe('attempt 1 after round 0: e2=update e1=0,1,2,3');
});

test('with nobody left to share the work, failed launches end the run', () => {
  const run = new Transcript({ evaluators: 1 });
  expect([1, 2, 3].flatMap((id) => run.exits(id)).at(-1)).toBe('save-outcome LAUNCH_FAILED');
});

test('a spare is launched once a round has ended, and takes over at once', () => {
  const run = Transcript.running({ spares: 1 });
  expect(run.finishesRound(1)).toEqual(['round 1', 'launch e3']);
  run.boot();
  run.exits(1);
  expect(run.stop([0, 2], 1)).toEqual(['retry in 0 ms', 'attempt 1 after round 1: e0=update e3=0,1 e2=2,3']);
});

test("a gap in the driver's own clock evicts nobody, while silence after it does", () => {
  const run = Transcript.running({ roundTimeoutMs: 5000 });
  run.silent.add(2);
  run.clockMs += 8 * 3_600_000;
  expect(run.wait(900)).toEqual([]);
  expect(run.wait(100).slice(0, 2)).toEqual([
    'kill e2',
    'the evaluator of partitions 2–3 was lost (no heartbeat for 1000 ms on host-2)',
  ]);
  expect(run.throws(2, 2)).toEqual([]);
});

test("an evaluator that beats, but never loads the job's module, is given up after ten round time-outs", () => {
  const run = new Transcript({ roundTimeoutMs: 100 });
  run.hello(1);
  run.boot();
  expect(run.wait(1000)).toEqual([]);
  expect(run.wait(10)).toEqual([
    'kill e1',
    "the evaluator of partitions 0–1 did not start (the job's module did not load within 1000 ms on host-1)",
    'launch e3',
  ]);
});

test('an evaluator on another platform is refused, unless any is allowed', () => {
  const run = new Transcript();
  expect(run.hello(1, 'V8 2 on arm64')).toEqual(['save-outcome VERSION_MISMATCH']);
  expect(run.ending.error.message).toMatch(/host-1 has V8 2 on arm64, but the run began with V8 1 on x64/);

  const mixed = new Transcript({ platform: undefined });
  expect(mixed.hello(1, 'V8 2 on arm64')).toEqual([]);
});

test('data that differs on a reload ends the run', () => {
  const run = Transcript.running();
  run.says(1, 'loaded', { partition: 0, fingerprint: 'a' });
  run.exits(1);
  run.stop();
  run.boot();
  expect(run.says(3, 'loaded', { partition: 0, fingerprint: 'b' })).toEqual(['save-outcome DATA_CHANGED']);
});

test('answers that the driver did not ask for change nothing', () => {
  const run = Transcript.running();
  expect([...run.says(1, 'stopped'), ...run.says(2, 'closed'), ...run.hello(0, 'V8 2 on arm64')]).toEqual([]);
  expect(run.throws(1, 0).slice(1)).toEqual(['stop e0', 'stop e1', 'stop e2']);
});

test('the outcome is saved before tasks are disposed of, and later failures are only counted', () => {
  const run = Transcript.running();
  expect(run.says(0, 'done', { round: 1, result: new Uint8Array(0) })).toEqual(['save-outcome succeeded']);
  expect(run.hear({ type: 'outcome-saved' })).toEqual(['close e0', 'close e1', 'close e2']);
  expect(run.throws(1, 0)).toHaveLength(1);
  expect(run.exits(2)).toHaveLength(1);
  run.says(1, 'closed');
  expect(run.says(0, 'closed')).toEqual(['finish succeeded']);
  expect(run.ending.counts).toMatchObject({ attempts: 1, completedTasks: 2, failedTasks: 1, lostTasks: 2 });
});
