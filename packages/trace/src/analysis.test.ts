// Two rounds on an update evaluator and two mapper evaluators, 100 ms in all. Every figure is worked out in a comment.
import { expect, test } from 'vitest';
import { Phase, peerSubject as from } from '#engine/spans.js';
import { traceOf } from '../../../test/traces.js';
import { boundsOf } from './bounds.js';
import { aggregate, byHost, idleness } from './busy.js';
import { chromeEvents } from './chrome.js';
import { criticalPath, detailedRounds } from './critical-path.js';
import { findOutliers, groupOutliers } from './outliers.js';
import { Sample } from './quantiles.js';
import { spanName } from './words.js';

// prettier-ignore
const ROWS = [
  { host: 'a', tasks: ['update'], lines: [
    ['broadcast', 10, 11, 1], ['reduce', 25, 26, 1, from(1)], ['reduce', 28, 29, 1, from(2)], ['update', 29, 34, 1],
    ['broadcast', 40, 41, 2], ['reduce', 54, 55, 2, from(2)], ['reduce', 90, 91, 2, from(1)], ['update', 95, 100, 2],
  ] },
  { host: 'a', tasks: [0, 1], lines: [
    ['load', 0, 4, 0, 0], ['load', 4, 10, 0, 1],
    ['broadcast', 12, 13, 1, from(0)], ['map', 13, 17, 1, 0], ['map', 17, 23, 1, 1], ['reduce', 23, 24, 1, 1],
    ['broadcast', 42, 43, 2, from(0)], ['map', 43, 48, 2, 0], ['map', 48, 88, 2, 1], ['reduce', 88, 89, 2, 1],
  ] },
  { host: 'b', tasks: [2, 3], lines: [
    ['load', 0, 4, 0, 2], ['load', 4, 9, 0, 3],
    ['broadcast', 12, 13, 1, from(0)], ['map', 13, 19, 1, 2], ['map', 19, 26, 1, 3], ['reduce', 26, 27, 1, 3],
    ['broadcast', 42, 43, 2, from(0)], ['map', 43, 47, 2, 2], ['map', 47, 52, 2, 3], ['reduce', 52, 53, 2, 3],
  ] },
];
const trace = traceOf(100, ROWS);
const { rows } = trace;
const whole = { from: 0, to: 100 };

test('idleness is 1 − busy time / the span shown', () => {
  // Update: 2 broadcasts + 4 reduces of 1, and 2 updates of 5, are 16.
  expect(idleness(trace, [rows[0]], whole)).toBeCloseTo(1 - 16 / 100, 12);
  // Loads 4 + 6, maps 4 + 6 + 5 + 40, and 4 spans of 1, are 69.
  expect(idleness(trace, [rows[1]], whole)).toBeCloseTo(1 - 69 / 100, 12);
  // Loads 4 + 5, maps 6 + 7 + 4 + 5, and 4 spans of 1, are 35.
  expect(idleness(trace, [rows[2]], whole)).toBeCloseTo(1 - 35 / 100, 12);
  // From 20 to 45: 3 of a map, a reduce, a broadcast and 2 of a map are 7, of 25.
  expect(idleness(trace, [rows[1]], { from: 20, to: 45 })).toBeCloseTo(1 - 7 / 25, 12);
  // Host a: 16 + 69, of 2 × 100.
  expect(idleness(trace, byHost(rows).get('a'), whole)).toBeCloseTo(1 - 85 / 200, 12);
});

test('time that an evaluator has not reported is neither idle nor busy', () => {
  const failure = { type: 'failure', at: 90, attempt: 0, message: 'killed', evaluator: 0, lost: true };
  const cut = traceOf(100, [{ tasks: [0], through: 40, lines: [['map', 0, 30, 1, 0]] }], [failure]);
  expect(cut.rows[0]).toMatchObject({ through: 40, to: 90, fate: 'lost' });
  expect(idleness(cut, cut.rows, whole)).toBeCloseTo(1 - 30 / 40, 12);
  expect(idleness(cut, cut.rows, { from: 50, to: 100 })).toBeUndefined();
});

test('time steps share out the spans that cross them', () => {
  const cells = aggregate(trace, [rows[1], rows[2]], whole, 2);
  // To 50: maps 4 + 6 + 5 + 2 and 6 + 7 + 4 + 3. From 50: maps 38 and 2. Each has 2 reduces.
  expect([...cells]).toEqual([19, 4, 37, 2, 0, 0, 0, 0, 0, 40, 2, 0, 0, 0].map((ms) => expect.closeTo(ms, 9)));
});

test('the bounds', () => {
  expect(boundsOf(trace)).toEqual({
    makespanMs: 100,
    // (16 + 69 + 35) / 3.
    areaBoundMs: 40,
    // The longest load 6, the longest map and the update of round 1, 7 + 5, and of round 2, 40 + 5.
    criticalPathBoundMs: 63,
  });
});

test('a replacement is not one more evaluator to share the work', () => {
  const failure = { type: 'failure', at: 40, attempt: 0, message: 'killed', evaluator: 0, lost: true };
  const lost = { tasks: [0], through: 30, lines: [['map', 0, 30, 1, 0]] };
  const replaced = traceOf(100, [lost, { tasks: [0], from: 50, lines: [['map', 50, 100, 2, 0]] }], [failure]);
  expect(boundsOf(replaced).areaBoundMs).toBe(80);
});

test('an outlier is above Q3 + 1.5·IQR of its kind', () => {
  // Maps: 4 4 5 5 6 6 7 40. Q1 is at rank 1.75, 4.75; Q3 at rank 5.25, 6.25. The fence is 6.25 + 1.5 × 1.5 = 8.5.
  // Loads: 4 4 5 6. Q1 is 4 and Q3 5.25, so the fence is 7.125. In each other kind, all are equal.
  const outliers = findOutliers(trace);
  expect(outliers).toMatchObject([{ span: { phase: Phase.map, subject: 1, round: 2 }, medianMs: 5.5, fenceMs: 8.5 }]);
  expect(groupOutliers(outliers)).toMatchObject([{ count: 1, excessMs: 34.5 }]);
});

test.each([
  [8.5, 0],
  [8.625, 1],
])('a map of %f ms against a fence of 8.5 makes %i outliers', (ms, count) => {
  const lines = [4, 4, 5, 5, 6, 6, 7, ms].map((duration, i) => ['map', 10 * i, 10 * i + duration, i + 1, 0]);
  expect(findOutliers(traceOf(100, [{ tasks: [0], lines }]))).toHaveLength(count);
});

test('a span that stands for several partitions counts as that many', () => {
  const grouped = Sample.of([9, 1, 5]);
  grouped.add(3, 4);
  grouped.add(10, 2);
  const plain = Sample.of([1, 3, 3, 3, 3, 5, 9, 10, 10]);
  for (let p = 0; p <= 1; p += 1 / 16) expect(grouped.quantile(p)).toBe(plain.quantile(p));
  expect([0, 0.5, 0.6875, 1].map((p) => plain.quantile(p))).toEqual([1, 3, 7, 10]);
});

test("a round's critical path goes through the evaluator that answered last", () => {
  const path = (round) => criticalPath(trace, round).map(({ row, span }) => `${row.evaluator}: ${spanName(span)}`);
  expect(detailedRounds(trace)).toEqual([1, 2]);
  expect(path(1)).toEqual([
    '0: broadcast',
    '2: broadcast, from evaluator 0',
    '2: map, partition 2',
    '2: map, partition 3',
    '2: reduce, partition 3',
    '0: reduce, from evaluator 2',
    '0: update',
  ]);
  expect(
    path(2)
      .map((step) => step[0])
      .join(''),
  ).toBe('0111100');
  expect(path(3)).toEqual([]);
});

test("Chrome's format has a process for each host, a thread for each evaluator, and microseconds", () => {
  const events = [...chromeEvents(trace)];
  const named = (kind) => events.filter(({ name }) => name === kind);
  expect(named('process_name').map(({ args }) => args.name)).toEqual(['driver', 'a', 'b']);
  const { pid, tid } = named('thread_name').find(({ args }) => args.name === 'evaluator 1: partitions 0–1');
  expect(pid).toBe(named('process_name')[1].pid);
  const args = { attempt: 0, round: 2, of: 'partition 1' };
  expect(events).toContainEqual({ ph: 'X', name: 'map', cat: 'span', pid, tid, ts: 48_000, dur: 40_000, args });
  expect(events.filter(({ ph }) => ph === 'X')).toHaveLength(28);
});
