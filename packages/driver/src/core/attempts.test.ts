import { expect, test } from 'vitest';
import { Transcript } from '../../../../test/simulation/transcript.js';

/** Fails the attempt, and takes the next one as far as running. Returns the delay between them. */
function retry(run: Transcript): number {
  run.throws(1, 0);
  const delayMs = Number(/retry in (\d+) ms/.exec(run.stop().join())![1]);
  run.wait(delayMs);
  expect(run.ready()).toEqual(['go e0']);
  return delayMs;
}

test('a recovery waits until each evaluator has stopped or is dead, and failures before then join it', () => {
  const run = Transcript.running();
  expect(run.throws(1, 0)).toEqual(['partition 0 threw (Error: oops, on host-1)', 'stop e0', 'stop e1', 'stop e2']);
  expect(run.stop([0, 1], 7)).toEqual([]);
  expect(run.exits(2)).toEqual([
    'the evaluator of partitions 2–3 was lost (SIGKILL on host-2)',
    'launch e3',
    'retry in 0 ms',
  ]);
  expect(run.boot()).toEqual(['attempt 1 after round 7: e0=update e1=0,1 e3=2,3']);
  expect(run.core.progress.counts).toEqual({
    attempts: 2,
    startedTasks: 10,
    completedTasks: 7,
    failedTasks: 1,
    lostTasks: 2,
    failedEvaluators: 1,
  });
});

test('retries with no new round back off along Fibonacci numbers, up to a cap', () => {
  const run = Transcript.running({ maxRetries: 20 });
  const delays = Array.from({ length: 14 }, () => retry(run));
  expect(delays).toEqual([0, 100, 100, 200, 300, 500, 800, 1300, 2100, 3400, 5500, 8900, 10_000, 10_000]);
  run.finishesRound(1);
  expect(retry(run)).toBe(0);
});

test('no attempt begins before its backoff is over', () => {
  const run = Transcript.running();
  retry(run);
  run.throws(1, 0);
  expect(run.stop()).toEqual(['retry in 100 ms']);
  expect(run.wait(90)).toEqual([]);
  expect(run.wait(10)).toEqual(['attempt 2 after round 0: e0=update e1=0,1 e2=2,3']);
});

test.each([
  { why: 'is old and its round is passed', waitMs: 1100, passed: true, outcome: 'stop e2' },
  { why: 'is old, but no round has followed', waitMs: 1100, passed: false, outcome: 'save-outcome RETRIES_EXHAUSTED' },
  { why: 'is within the window', waitMs: 900, passed: true, outcome: 'save-outcome RETRIES_EXHAUSTED' },
])('with one retry, after a recovery that $why: $outcome', ({ waitMs, passed, outcome }) => {
  const run = Transcript.running({ maxRetries: 1, retryWindowMs: 1000 });
  retry(run);
  if (passed) run.finishesRound(1);
  run.wait(waitMs);
  expect(run.throws(1, 0).at(-1)).toBe(outcome);
});

test('two evaluators that fall silent together use up one attempt', () => {
  const run = Transcript.running({ maxRetries: 0 });
  run.silent.add(1).add(2);
  run.wait(1010);
  expect(run.ending.error.message).toMatch(/^the evaluator of partitions 0–1 was lost in 1 of 1 attempt /);
  expect(run.ending.error.causes).toHaveLength(2);
});

test('a message of an earlier attempt changes nothing', () => {
  const run = Transcript.running();
  retry(run);
  expect(run.says(1, 'link-lost', { attempt: 0, peer: 2 })).toEqual([]);
  expect(run.says(0, 'done', { attempt: 0, round: 1, result: new Uint8Array(0) })).toEqual([]);
});

test('a link that is lost once costs an attempt; on a repeat its commonest end is evicted', () => {
  const run = Transcript.running({ evaluators: 3 });
  expect(run.says(2, 'link-lost', { peer: 1 })).toEqual(['stop e0', 'stop e1', 'stop e2', 'stop e3']);
  expect(run.stop()).toEqual([
    'the evaluator of partitions 2–3 lost its link to the evaluator of partitions 0–1 (from host-2 to host-1)',
    'retry in 0 ms',
    'attempt 1 after round 0: e0=update e1=0,1 e2=2,3 e3=4,5',
  ]);
  run.ready();
  run.says(2, 'link-lost', { peer: 1 });
  run.says(3, 'link-lost', { peer: 1 });
  expect(run.stop().slice(2)).toEqual([
    'kill e1',
    'the evaluator of partitions 0–1 was lost (cut off from its peers again on host-1)',
    'launch e4',
    'retry in 100 ms',
  ]);
});

test('when the wrong end of a link was evicted, the other is next', () => {
  const run = Transcript.running();
  const evictedAfterLoss = (from: number): string[] => {
    run.says(from, 'link-lost', { peer: 1 });
    const lines = [...run.stop(), ...run.boot(), ...run.wait(100), ...run.ready()];
    return lines.filter((line) => line.startsWith('kill'));
  };
  expect([2, 2, 3].map(evictedAfterLoss)).toEqual([[], ['kill e2'], ['kill e1']]);
});

test("a lost link that only echoes a peer's death is not reported", () => {
  const run = Transcript.running();
  run.says(0, 'link-lost', { peer: 2 });
  run.exits(2);
  expect(run.stop()).toEqual(['retry in 0 ms']);
});

test('more lost evaluators in one attempt than the fraction allows end the run', () => {
  const run = Transcript.running({ evaluators: 3, maxFailedFraction: 0.25 });
  run.exits(1);
  run.stop();
  run.boot();
  expect(run.exits(2).at(-1)).toBe('launch e5');
  expect(run.exits(3).at(-1)).toBe('save-outcome TOO_MANY_FAILURES');
  expect(run.ending.error.message).toMatch(/^2 of 4 evaluators failed in one attempt/);
});

test('without recovery of the update task, the loss of its evaluator ends the run', () => {
  expect(Transcript.running({ recoverUpdate: false }).exits(0).at(-1)).toBe('save-outcome UPDATE_LOST');
});

test('a round that times out costs only the evaluator that does not stop', () => {
  const run = Transcript.running({ roundTimeoutMs: 500 });
  run.hear({ type: 'running', evaluator: 2, task: 3 });
  expect(run.wait(700)).toEqual([]);
  expect(run.wait(10)).toEqual(['a round timed out (after 500 ms)', 'stop e0', 'stop e1', 'stop e2']);
  run.stop([0, 1]);
  expect(run.wait(1010)).toEqual([
    'kill e2',
    'partition 3 hung (past the round time-out on host-2)',
    'launch e3',
    'retry in 0 ms',
  ]);
});
