import { expect, test } from 'vitest';
import { Curve } from './curve.js';
import { stopByMedian } from './median.js';

function curveOf(values, finished, direction = 'minimize') {
  const curve = new Curve({ metric: 'loss', direction }, finished && ((own) => stopByMedian(own, finished)));
  values.forEach((loss, i) => curve.add({ round: i + 1, metrics: loss === undefined ? undefined : { loss } }));
  return Object.assign(curve, { status: 'succeeded' });
}

const flat = (value) => Array(8).fill(value);
// The running averages at round 4 are 1, 5 and 9. At round 5 the median is 4.
const FINISHED = [flat(1), [8, 6, 4, 2, 0, 0], flat(9)];

test.each([
  ['worse than the median, after its grace', flat(6), FINISHED, 4],
  ['worse only later', flat(4.5), FINISHED, 5],
  ['bad now, but good once', [2, 50, 50, 50, 50, 50], FINISHED, undefined],
  ['equal to the median', flat(0.7), [flat(0.7), flat(0.7), flat(0.7)], undefined],
  ['beside two finished trials only', flat(50), FINISHED.slice(0, 2), undefined],
  ['that is found worse in its last round', [6, 6, 6, 6], FINISHED, undefined],
  ['between the middle two of four', flat(2.6), [1, 2, 3, 4].map(flat), 4],
  ['beside trials that ended sooner', flat(3), [[1], [2], [3]], 4],
  ['that reports now and then', [6, ...Array(4), 6, ...Array(2)], FINISHED, 6],
])('a trial %s', (_, values, others, stoppedAfter) => {
  for (const [direction, sign] of [
    ['minimize', 1],
    ['maximize', -1],
  ]) {
    const signed = (list) => list.map((value) => value && sign * value);
    const finished = others.map((list) => curveOf(signed(list), [], direction));
    const { stopped, last } = curveOf(signed(values), finished, direction);
    expect(stopped ? last.round : undefined).toBe(stoppedAfter);
  }
});

test('the value is the last that was reported, also as the event log spells it', () => {
  expect(curveOf([1, NaN, 3, undefined]).last).toEqual({ round: 3, value: 3 });
  expect(curveOf([1, 'NaN']).last.value).toBeNaN();
  expect(curveOf(['-Infinity']).last.value).toBe(-Infinity);
});
