import { expect, test } from 'vitest';
import { Digest } from './digest.js';

function digest(...events) {
  const digested = new Digest();
  for (const event of events.flat()) digested.add(event);
  return digested.progress();
}

const round = (number, time, metrics?) => ({ type: 'round', round: number, durationMs: 1, metrics, time });
const attempt = (number, afterRound, time, evaluators = [0, 1]) => ({
  type: 'attempt',
  attempt: number,
  afterRound,
  placement: evaluators.map((evaluator, i) => ({ evaluator, host: 'h', pid: 1, tasks: [i] })),
  time,
});
const loss = (evaluator, time) => ({ type: 'failure', kind: 'evaluator', evaluator, message: 'lost', time });

test('a long curve is thinned, and keeps its ends, its spikes and its gaps', () => {
  const odd = { 1: 0.5, 4321: 9, 4323: -9, 15_000: 7, 17_777: 'NaN', 20_000: 0.25 };
  const events = Array.from({ length: 20_000 }, (_, i) => round(i + 1, i, { loss: odd[i + 1] ?? Math.sin(i) }));
  const [{ rounds, values }] = digest(events).metrics;
  expect(rounds.length).toBeLessThan(2100);
  expect(rounds).toEqual([...new Set(rounds)].sort((a, b) => a - b));
  expect(Object.keys(odd).map((at) => values[rounds.indexOf(Number(at))])).toEqual([0.5, 9, -9, 7, null, 0.25]);
});

test('metrics with ever new names do not fill memory', () => {
  const { metrics, moreMetrics } = digest(Array.from({ length: 100 }, (_, i) => round(i, i, { [`m${i}`]: i })));
  expect([metrics.length, moreMetrics]).toEqual([48, true]);
});

test('a recovery costs the time from the last round until a new one starts, and the rounds since its checkpoint', () => {
  const { incidents, evaluators } = digest(
    attempt(0, 0, 0),
    round(9, 90),
    loss(0, 100),
    round(10, 101),
    loss(1, 105),
    attempt(1, 7, 130, [2, 3]),
    round(11, 170),
    round(12, 180),
  );
  expect(incidents).toMatchObject([
    { attempt: 0, round: 11, failures: 2, lostMs: 78, next: { attempt: 1, afterRound: 7, roundsRedone: 3 } },
  ]);
  expect(evaluators.map(({ lost }) => lost)).toEqual([true, true, false, false]);
});

test('failures in a row share the time out, and a lost spare costs nothing', () => {
  const { incidents } = digest(
    attempt(0, 0, 0),
    loss(9, 5),
    round(1, 10),
    loss(1, 20),
    attempt(1, 1, 30),
    loss(1, 45),
    attempt(2, 1, 50),
    round(2, 60),
    loss(0, 70),
    { type: 'ended', time: 80 },
  );
  expect(incidents.map(({ attempt: number, idle, lostMs }) => [number, idle, lostMs])).toEqual([
    [0, true, undefined],
    [0, false, 35],
    [1, false, 14],
    [2, false, undefined],
  ]);
});

test("a resume is a recovery after a driver's death, and not after a cancel", () => {
  const before = [{ type: 'started', time: 0 }, attempt(0, 0, 1), round(5, 50)];
  const after = [{ type: 'started', resumed: true, time: 900 }, attempt(1, 3, 910), round(6, 950)];
  expect(digest(before, after).incidents).toMatchObject([
    { causes: [{ kind: 'driver' }], lostMs: 49, next: { roundsRedone: 2 } },
  ]);
  expect(digest(before, { type: 'ended', time: 60 }, after).incidents).toEqual([]);
  const failsAtOnce = [...after.slice(0, 2), loss(0, 920), attempt(2, 3, 930), round(6, 950)];
  expect(digest(before, { type: 'ended', time: 60 }, failsAtOnce).incidents).toMatchObject([{ lostMs: 29 }]);
});

test('the attempt of a resume answers the failure that ended the run', () => {
  const before = [
    { type: 'started', time: 0 },
    attempt(0, 0, 1),
    round(5, 50),
    loss(0, 60),
    { type: 'ended', time: 70 },
  ];
  const after = [{ type: 'started', resumed: true, time: 900 }, attempt(1, 3, 910), { type: 'checkpoint', time: 930 }];
  expect(digest(before).recoveries).toEqual({ count: 0, lostMs: 0, roundsRedone: 0 });
  expect(digest(before, after)).toMatchObject({
    incidents: [{ next: { attempt: 1 }, lostMs: 50, unfinished: true }],
    recoveries: { count: 1, lostMs: 50, roundsRedone: 2 },
  });
});
