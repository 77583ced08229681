import { expect, test } from 'vitest';
import { categoryCuts, numberCuts, tally } from './cuts.js';

const LAST = Number.MAX_VALUE;
const cutsOf = (values, bins, zeros = 0) => numberCuts(tally(Float64Array.from(values), zeros), bins);
const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

test('few values have a bin each, with the zeros of a sparse table and without gaps', () => {
  expect(cutsOf([4, NaN, -2, 4, -0, 1], 4, 3)).toEqual([-1, 0.5, 2.5, LAST]);
  expect(cutsOf([NaN], 4)).toEqual([LAST]);
});

test('many values share bins evenly, and a common one takes no more than its own', () => {
  expect(cutsOf(upTo(100), 4)).toEqual([25.5, 50.5, 75.5, LAST]);
  expect(cutsOf(upTo(90), 4, 1000)).toEqual([0.5, 30.5, 60.5, LAST]);
});

test('an edge parts neighbouring doubles, and huge ones', () => {
  const [low, high] = [1 + Number.EPSILON, 1 + 2 * Number.EPSILON];
  expect(cutsOf([low, high], 2)).toEqual([low, LAST]);
  expect(cutsOf([1e308, 1.5e308], 2)).toEqual([1.25e308, LAST]);
});

test('the commonest categories get the bins, in blocks, of which there are 1 to 32', () => {
  const blocksOf = (values) => categoryCuts(tally(Float64Array.from(values)), 2);
  expect(blocksOf([7, 7, 7, 1, 3, 3, -1, -1, -1, -1, NaN])).toEqual([[3, 7]]);
  expect(blocksOf([7, 7, 7, 1, 1, 3, 3, 3, 5])).toEqual([[3, 7], [1]]);
  expect(blocksOf([NaN])).toEqual([[]]);
  expect(blocksOf([...upTo(100), ...upTo(100)])).toHaveLength(32);
});
