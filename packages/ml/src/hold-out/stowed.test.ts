import { expect, test } from 'vitest';
import { stow, unstow } from './stowed.js';

test('a result comes back exactly', () => {
  const users = Object.fromEntries(['b', '__proto__', '7', '\uD800'].map((name, i) => [name, [i, -0, 0.1]]));
  const result = { users, absent: undefined, sets: [null, [1, 0]], flagged: true, names: ['0', ''] };
  expect(unstow(stow(result))).toStrictEqual(result);
});

test('equal results give equal bytes, however V8 holds their numbers', () => {
  const doubles = [0.5, 2];
  doubles[0] = 1;
  expect(stow({ classes: doubles })).toEqual(stow({ classes: [1, 2] }));
});
