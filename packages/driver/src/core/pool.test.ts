import { expect, test } from 'vitest';
import { BYTES, Transcript } from '../../../../test/simulation/transcript.js';

/** Of five evaluators, 4, 1 and 3 have come, and have loaded the eight partitions. */
function early(settings = {}, stateful = false): Transcript {
  const run = new Transcript({ evaluators: 4, minEvaluators: 2, maxRetries: 0, ...settings });
  expect(run.boot([4, 1])).toEqual([]);
  expect(run.boot([3])).toEqual(['attempt 0 after round 0: e1=update e3=0,1,2,3 e4=4,5,6,7']);
  for (let partition = 0; partition < 8; partition++) run.says(partition < 4 ? 3 : 4, 'loaded', { partition });
  expect(run.ready(stateful)).toEqual(['go e1']);
  return run;
}

test('a run starts on its minimum, and grows onto all late evaluators after a round, at no retry', () => {
  const run = early();
  expect(run.finishesRound(1)).toEqual(['round 1']);
  expect(run.boot()).toEqual([]);
  expect(run.finishesRound(2)).toEqual(['round 2', 'stop e1', 'stop e3', 'stop e4']);
  expect(run.stop(undefined, 2)).toEqual(['attempt 1 after round 2: e1=update e0=2,3 e2=6,7 e3=0,1 e4=4,5']);
  run.ready();
  expect(run.finishesRound(3)).toEqual(['round 3']);
  expect(run.core.progress.counts).toMatchObject({ attempts: 2, failedTasks: 0, lostTasks: 0, failedEvaluators: 0 });
});

test('mappers with state grow only after a whole checkpoint', () => {
  const run = early({ checkpointIntervalMs: 100 }, true);
  expect(run.wait(100)).toEqual(['checkpoint e1']);
  run.boot([2]);
  expect(run.finishesRound(1)).toEqual(['round 1']);
  run.says(3, 'snapshots', { round: 1, snapshots: [0, 1, 2, 3].map((i) => [i, BYTES]), costMs: 0 });
  expect(run.says(1, 'position', { position: { round: 1, input: BYTES, state: BYTES }, costMs: 0 })).toEqual([]);
  expect(run.says(4, 'snapshots', { round: 1, snapshots: [4, 5, 6, 7].map((i) => [i, BYTES]), costMs: 0 })).toEqual([
    'save checkpoint 1',
    'stop e1',
    'stop e3',
    'stop e4',
  ]);
  expect(run.stop()).toEqual(['attempt 1 after round 1: e1=update e2=3,7 e3=0,1,2 e4=4,5,6']);
});

test('after a loss, the run goes on without a replacement that has not come, down to its minimum', () => {
  const run = Transcript.running({ evaluators: 3, minEvaluators: 2 });
  for (let partition = 0; partition < 6; partition++) run.says(1 + (partition >> 1), 'loaded', { partition });
  run.exits(2);
  expect(run.stop()).toEqual(['retry in 0 ms', 'attempt 1 after round 0: e0=update e1=0,1,2 e3=3,4,5']);
  run.exits(3);
  expect([...run.stop(), ...run.wait(500)]).toEqual(['retry in 100 ms']);
});

test('a late evaluator that fails to start leaves the attempt alone', () => {
  expect(early().exits(2)).toEqual(['evaluator 2 did not start (SIGKILL on its host)', 'launch e5']);
});

test('a failure while the run grows costs a retry', () => {
  const run = early();
  run.boot();
  run.finishesRound(1);
  expect(run.exits(3).at(-1)).toBe('save-outcome RETRIES_EXHAUSTED');
});
