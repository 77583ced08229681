import { expect, test } from 'vitest';
import { BYTES, Transcript } from '../../../../test/simulation/transcript.js';

const position = (round: number, costMs = 0) => ({ position: { round, input: BYTES, state: BYTES }, costMs });

/** A run whose driver has just asked for its first checkpoint. */
function asked(stateful = false): Transcript {
  const run = new Transcript({ checkpointIntervalMs: 1000 });
  run.boot();
  run.ready(stateful);
  expect(run.wait(990)).toEqual([]);
  expect(run.wait(10)).toEqual(['checkpoint e0']);
  return run;
}

test.each([
  { encodeMs: 0, writeMs: 10, pauseMs: 1000 },
  { encodeMs: 100, writeMs: 200, pauseMs: 6000 },
])('checkpoints cost under 5%: $encodeMs + $writeMs ms, then $pauseMs ms pause', ({ encodeMs, writeMs, pauseMs }) => {
  const run = asked();
  run.wait(encodeMs);
  expect(run.says(0, 'position', position(1, encodeMs))).toEqual(['save checkpoint 1']);
  run.wait(writeMs);
  run.hear({ type: 'checkpoint-saved' });
  expect(run.wait(pauseMs - 10)).toEqual([]);
  expect(run.wait(10)).toEqual(['checkpoint e0']);
});

test.each(['encoded', 'written'])('a sleep while a checkpoint is %s is not taken for its cost', (when) => {
  const run = asked();
  const sleepMs = 8 * 3_600_000;
  if (when === 'encoded') run.clockMs += sleepMs;
  run.says(0, 'position', position(1, when === 'encoded' ? sleepMs : 0));
  if (when === 'written') run.clockMs += sleepMs;
  run.hear({ type: 'checkpoint-saved' });
  expect(run.wait(1000)).toEqual(['checkpoint e0']);
});

test('mappers with state return to the last whole checkpoint, and no round is logged twice', () => {
  const run = asked(true);
  const snapshots = (...partitions: number[]) => ({
    round: 1,
    snapshots: partitions.map((i) => [i, BYTES]),
    costMs: 0,
  });
  run.finishesRound(1);
  expect(run.says(1, 'snapshots', snapshots(0, 1))).toEqual([]);
  expect(run.says(0, 'position', position(1))).toEqual([]);
  expect(run.says(2, 'snapshots', snapshots(2, 3))).toEqual(['save checkpoint 1']);
  run.finishesRound(2);
  run.throws(1, 0);
  expect(run.stop(undefined, 2).at(-1)).toBe('attempt 1 after round 1: e0=update e1=0,1 e2=2,3');
  run.ready(true);
  expect([...run.finishesRound(2), ...run.finishesRound(3)]).toEqual(['round 3']);
});

test('a run that is cancelled between attempts saves the position that was held', () => {
  const run = Transcript.running();
  run.finishesRound(1);
  run.exits(1);
  run.stop(undefined, 1);
  run.hear({ type: 'abort', error: { code: 'CANCELLED', message: '' } });
  run.hear({ type: 'outcome-saved' });
  expect(run.says(0, 'position', position(1))).toEqual(['save checkpoint 1']);
});
