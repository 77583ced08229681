import { expect, test } from 'vitest';
import { als, linear, logistic } from '#ml';
import { train } from '../../../test/training.js';

const CODES = [9007199254740992n, 9007199254740993n];

test('a label of rows in memory may be a position, unless a column has that name', async () => {
  const featuresOf = async (row) => (await train(linear, [[0, 1, 2].map(row)], { label: '2' })).result.features;
  expect(await featuresOf((x) => [x, 2 * x])).toEqual(['column1']);
  expect(await featuresOf((x) => ({ x, y: 2 * x }))).toEqual(['x']);
  expect(await featuresOf((x) => ({ 2: x, y: 2 * x }))).toEqual(['y']);
});

test('a bigint keeps its digits as a class and as a name', async () => {
  const { result } = await train(logistic, [{ rows: [[0], [1]], labels: CODES }], {});
  expect(result.classes).toEqual(CODES.map(String));
  const ratings = CODES.map((user) => [user, 'tea', 4]);
  expect(Object.keys((await train(als, [ratings], { rank: 1 })).result.users)).toEqual(CODES.map(String));
});

test('dropMissing leaves out a rating in memory that has no user', async () => {
  const ratings = ['ann', null, ''].map((user) => [user, 'tea', 4]);
  expect((await train(als, [ratings], { rank: 1, dropMissing: true })).log).toMatch(/dropped 2 of 3 rows/);
});
