import { expect, test } from 'vitest';
import { exp } from '#predict/exp.js';
import { sequence } from '../../../test/training.js';

test('it is within one rounding of Math.exp, from 0 to where that underflows', () => {
  const random = sequence();
  const xs = [1e-9, 1e-3, 1, 40, 750].flatMap((size) => Array.from({ length: 5000 }, () => -size * random()));
  const isOff = (x) => !(Math.abs(exp(x) - Math.exp(x)) <= Math.max(Number.EPSILON * Math.exp(x), Number.MIN_VALUE));
  expect(xs.filter(isOff)).toEqual([]);
  expect([0, -1, -745, -Infinity, NaN].map(exp)).toEqual([1, 0.36787944117144233, 5e-324, 0, NaN]);
});
