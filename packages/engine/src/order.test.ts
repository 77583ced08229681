import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Fold } from './order.js';

const pair = (left, right) => `(${left} ${right})`;

/** The definition: a range splits at the largest power of two below its length. */
function expected(items) {
  if (items.length === 1) return items[0];
  let split = 1;
  while (split * 2 < items.length) split *= 2;
  return pair(expected(items.slice(0, split)), expected(items.slice(split)));
}

const indices = (count) => Array.from({ length: count }, (_, i) => i);

function fold(count, arrivals) {
  const roots = [];
  const folder = new Fold(count, pair, ([start, end], value) => end - start === count && roots.push(value) > 0);
  for (const index of arrivals) folder.add([index, index + 1], index);
  return roots;
}

test('six partitions split into four and two', () => {
  expect(fold(6, indices(6))).toEqual(['(((0 1) (2 3)) (4 5))']);
});

test.each([1, 2, 3, 13, 784, 1024, 1025, 65_536])('%d partitions fold as defined', (count) => {
  expect(fold(count, indices(count).reverse())).toEqual([expected(indices(count))]);
});

test('the order of arrival never changes the tree', () => {
  const arrivals = fc
    .integer({ min: 1, max: 70 })
    .chain((count) => fc.shuffledSubarray(indices(count), { minLength: count }));
  fc.assert(
    fc.property(arrivals, (order) => {
      expect(fold(order.length, order)).toEqual([expected(indices(order.length))]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a node that comes twice, or a range that is no node, is a bug and not a sum', () => {
  const fold = new Fold<number>(
    4,
    (a, b) => a + b,
    () => false,
  );
  fold.add([0, 1], 1);
  expect(() => fold.add([0, 1], 1)).toThrow(/a bug in imru: .*combined with itself/);
  expect(() => fold.add([1, 3], 1)).toThrow(/a node of the reduction tree/);
  expect(() => fold.add([0, 4], 1)).toThrow(/the root is taken/);
});
