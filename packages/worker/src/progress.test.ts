import { expect, test } from 'vitest';
import { Progress } from './progress.js';

/** The times at which the driver is told of rounds that take a millisecond each. */
function tellings(metrics) {
  const times = [];
  let now = 0;
  const progress = new Progress({ now: () => now, after: () => () => {}, tell: () => times.push(now) }, 0);
  for (; now < 5000; now++) progress.add({ round: now + 1, metrics });
  return times;
}

test('early metrics reach the driver promptly, so that a sweep can stop a short trial', () => {
  const [plain, measured] = [tellings(), tellings(new Uint8Array(1))];
  expect(plain.slice(0, 3)).toEqual([0, 100, 200]);
  expect(measured.slice(0, 3)).toEqual([0, 10, 20]);
  expect(measured.at(-1) - measured.at(-2)).toBe(100);
});
