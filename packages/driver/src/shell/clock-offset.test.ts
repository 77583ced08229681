import { expect, test } from 'vitest';
import { ClockOffset } from './clock-offset.js';

/** A round trip at the driver's time `now`, with a host whose clock is `behindMs` behind. */
function trip(offset, now, behindMs, outMs, backMs) {
  offset.add(now, behindMs + backMs, outMs - behindMs);
  return offset.ms;
}

test('the quickest message each way decides, however late the others are', () => {
  const offset = new ClockOffset();
  trip(offset, 0, -7_200_000, 900, 1);
  trip(offset, 1, -7_200_000, 1, 400);
  expect(trip(offset, 2, -7_200_000, 50, 3000)).toBeCloseTo(-7_200_000, 2);
});

test("on the driver's own host the offset is exactly 0", () => {
  expect(trip(new ClockOffset(), 0, 0, 30, 0.1)).toBe(0);
});

test('a clock that drifts by 50 ppm is followed for a day', () => {
  const offset = new ClockOffset();
  let worstMs = 0;
  for (let second = 0; second < 86_400; second++) {
    const behindMs = 5000 + second * 0.05;
    const estimate = trip(offset, 1000 * second, behindMs, 0.2 + (second % 7), 0.2 + (second % 5));
    worstMs = Math.max(worstMs, Math.abs(estimate - behindMs));
  }
  expect(worstMs).toBeLessThan(0.6);
});

test.each([60_000, -60_000])('a jump of %i ms is taken up at once', (jumpMs) => {
  const offset = new ClockOffset();
  trip(offset, 0, 1000, 1, 1);
  expect(trip(offset, 1000, 1000 + jumpMs, 1, 1)).toBe(1000 + jumpMs);
});
