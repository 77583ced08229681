import { expect, test } from 'vitest';
import { matcherOf } from './matching.js';

const ROWS = {
  first: { rate: 0.1, solver: 'Adam', loss: 2 / 3 },
  second: { rate: 0.15, solver: 'sgd', loss: 'NaN', steps: 1_234_567 },
  third: { loss: 0.25 },
};

test.each([
  ['', 'first second third'],
  ['IRS', 'first'],
  ['0.1', 'first'],
  ['rate', 'first second'],
  ['rate=', 'first second'],
  ['rate = 0.10', 'first'],
  ['rate!=0.1', 'second'],
  ['loss<1', 'first third'],
  ['loss<1 rate>=0.1', 'first'],
  ['loss=nan', 'second'],
  ['0.66667', 'first'],
  ['steps=1,234,567', 'second'],
  ['steps=1234600', ''],
  ['solver=adam', 'first'],
  ['solver=ada', ''],
  ['ada', 'first'],
  ['folds', ''],
  ['folds=5', 'first second third'],
])('the filter %j finds %j', (filter, expected) => {
  const matches = matcherOf(filter);
  const found = Object.keys(ROWS).filter((id) =>
    matches({ texts: [id], cells: Object.entries(ROWS[id]), hidden: [['folds', 5]] }),
  );
  expect(found.join(' ')).toBe(expected);
});
