import { expect, test } from 'vitest';
import { Transcript } from '../../../../test/simulation/transcript.js';

const EXPIRY = { reason: 'out of wall time', reclaimed: true, advice: 'ask for more time' };

/** Takes an evaluator back, and the next attempt as far as running, if there is one. */
function reclaim(run: Transcript, id: number): string {
  const lines = [...run.exits(id, EXPIRY), ...run.stop(), ...run.boot(), ...run.wait(300), ...run.ready()];
  return lines.at(-1);
}

test('evaluators that a scheduler takes back cost no retry while rounds go by', () => {
  const run = Transcript.running({ maxRetries: 0 });
  for (let round = 1; round <= 20; round++) {
    run.finishesRound(round);
    expect(reclaim(run, round + 1)).toBe('go e0');
  }
});

test('nor does the lost link that comes first', () => {
  const run = Transcript.running({ maxRetries: 0 });
  run.finishesRound(1);
  expect(run.says(0, 'link-lost', { peer: 2 })).toEqual(['stop e0', 'stop e1', 'stop e2']);
  expect(reclaim(run, 2)).toBe('go e0');
});

test('a lost link alone still uses up the retries', () => {
  const run = Transcript.running({ maxRetries: 0 });
  run.says(0, 'link-lost', { peer: 2 });
  expect(run.stop()).toEqual(['save-outcome RETRIES_EXHAUSTED']);
});

test('and is still blamed when a pre-emption comes while the run closes', () => {
  const run = Transcript.running({ maxRetries: 0 });
  run.says(0, 'link-lost', { peer: 2 });
  run.stop();
  run.hear({ type: 'outcome-saved' });
  for (const id of [2, 1, 0]) run.exits(id, EXPIRY);
  expect(run.ending.error.message).toMatch(/lost its link .* in 1 of 1 attempt .*check the network/);
});

test('with no new round they count, and the advice is the runtime’s', () => {
  const run = Transcript.running({ maxRetries: 1 });
  expect([2, 3].map((id) => reclaim(run, id))).toEqual(['go e0', 'go e0']);
  run.hear({ type: 'running', evaluator: 4, task: 2 });
  expect(reclaim(run, 4)).toBe('save-outcome RETRIES_EXHAUSTED');
  expect(run.ending.error.message).toBe(
    'the evaluator of partitions 2–3 was lost in 2 of 2 attempts (out of wall time on host-4); ask for more time',
  );
});

test('those that counted are forgiven by the next round', () => {
  const run = Transcript.running({ maxRetries: 1 });
  for (let round = 1; round <= 5; round++) {
    run.finishesRound(round);
    expect([2 * round, 2 * round + 1].map((id) => reclaim(run, id))).toEqual(['go e0', 'go e0']);
  }
});

test('a crash in the same attempt is not excused', () => {
  const run = Transcript.running({ maxRetries: 0 });
  run.finishesRound(1);
  run.exits(2, EXPIRY);
  expect(run.exits(1)).toContain('save-outcome RETRIES_EXHAUSTED');
});

test('a slot that loses evaluators before they serve is kept while rounds go by, and not otherwise', () => {
  const run = new Transcript({ minEvaluators: 1 });
  run.boot([0, 1]);
  run.ready();
  for (let round = 1; round <= 5; round++) {
    run.finishesRound(round);
    expect(run.exits(round + 1, EXPIRY).at(-1)).toBe(`launch e${round + 2}`);
  }
  expect([7, 8, 9].map((id) => run.exits(id, EXPIRY).at(-1)).at(-1)).toMatch(/going on with 1 mapper/);
});

test('a run starts without a launch that is held up, and grows when it comes', () => {
  const run = new Transcript();
  expect(run.boot([0, 1])).toEqual([]);
  expect(run.hear({ type: 'delay', evaluator: 2 })).toEqual(['attempt 0 after round 0: e0=update e1=0,1,2,3']);
  run.ready();
  run.boot([2]);
  expect(run.finishesRound(1)).toEqual(['round 1', 'stop e0', 'stop e1']);
  expect(run.stop([0, 1], 1)).toEqual(['attempt 1 after round 1: e0=update e1=0,1 e2=2,3']);
});

test.each([
  [{ minEvaluators: 2 }, [2]],
  [{}, [1, 2]],
])('with %j, it does not start without %j', (settings, delayed) => {
  const run = new Transcript(settings);
  run.boot([0, 1, 2].filter((id) => !delayed.includes(id)));
  expect(delayed.flatMap((evaluator) => run.hear({ type: 'delay', evaluator }))).toEqual([]);
});

test('a survivor whose map outlasts the limit to stop does not make the pre-emption cost a retry', () => {
  const run = Transcript.running({ maxRetries: 0 });
  run.finishesRound(1);
  run.exits(2, EXPIRY);
  run.stop([0]);
  expect(run.wait(30_010)).toContain('kill e1');
  expect([...run.boot(), ...run.wait(300), ...run.ready()].at(-1)).toBe('go e0');
});

test('nor does a slow dispose() cost one where nothing has failed, as in a move, while rounds go by', () => {
  const run = Transcript.running({ maxRetries: 0 });
  const outstay = (evaluator: number) => {
    run.hear({ type: 'disposing', evaluator, underWay: true });
    return [...run.wait(5010), ...run.stop(), ...run.boot(), ...run.wait(300), ...run.ready()].at(-1);
  };
  run.finishesRound(1);
  expect([outstay(2), outstay(3)]).toEqual(['go e0', 'save-outcome RETRIES_EXHAUSTED']);
});
