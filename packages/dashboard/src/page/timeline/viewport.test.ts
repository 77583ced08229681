import { expect, test } from 'vitest';
import { formatMoment, frame, pan, roundStep, zoom } from './viewport.js';

test('zooming keeps the time under the pointer, and nothing leaves the trace', () => {
  expect(zoom({ from: 0, to: 100 }, 4, 0.2, 100)).toEqual({ from: 15, to: 40 });
  expect(zoom({ from: 15, to: 40 }, 0.01, 0.9, 100)).toEqual({ from: 0, to: 100 });
  expect(zoom({ from: 0, to: 100 }, 1e12, 0, 100)).toEqual({ from: 0, to: 0.02 });
  expect(pan({ from: 15, to: 40 }, 9, 100)).toEqual({ from: 75, to: 100 });
  expect(frame({ from: 0, to: 10 }, 100)).toEqual({ from: 0, to: 13 });
});

test('steps are round on the clock, and labels tell one from the next', () => {
  expect([0.011, 3, 700, 1001, 40_000, 1e8].map(roundStep)).toEqual([0.02, 5, 1000, 2000, 60_000, 172_800_000]);
  expect(formatMoment(250, 50)).toBe('250 ms');
  expect(formatMoment(1500.2, 0.2)).toBe('1.5002 s');
  expect(formatMoment(3_725_500, 500)).toBe('1:02:05.5');
  expect(formatMoment(179_999.9, 1000)).toBe('0:03:00');
});
