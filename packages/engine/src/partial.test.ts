import { expect, test } from 'vitest';
import { concat, max, sum } from '#api';
import { combinePartials, gatherPartial, liftOutput } from './partial.js';

function reduce(reducer, outputs, options = { chunkBytes: 16, borrow: true }) {
  const partials = outputs.map((output) => liftOutput(reducer, output, options));
  const partial = partials.reduce((left, right) => combinePartials(reducer, left, right, {}));
  let total = 'unfinished';
  gatherPartial(partial, (whole) => (total = whole));
  return total;
}

test.each([1, 8, 20, 1 << 20])('chunks of %d bytes give the plain sum, and leave the outputs alone', (chunkBytes) => {
  const make = () => [1, 2, 3].map((n) => ({ w: Float64Array.from({ length: 7 }, (_, i) => n / (i + 3)), n }));
  for (const borrow of [true, false]) {
    const outputs = make();
    expect(reduce(sum, outputs, { chunkBytes, borrow })).toStrictEqual(make().reduce((a, b) => sum(a, b)));
    expect(outputs).toStrictEqual(make());
  }
});

test('a custom reducer may change its operands without touching what map returned', () => {
  const outputs = [[1], [2]];
  const append = (left, right) => (left.push(right.pop()), left);
  expect(reduce(append, outputs)).toEqual([1, 2]);
  expect(outputs).toEqual([[1], [2]]);
});

test('under a record of reducers, a partition may leave fields out', () => {
  const outputs = [{ picks: ['a'] }, undefined, { stats: { top: 2 }, picks: ['b'] }, { stats: { top: 1 } }];
  expect(reduce({ picks: concat, stats: { top: max } }, outputs)).toEqual({ picks: ['a', 'b'], stats: { top: 2 } });
});

const overflowing = Int32Array.from({ length: 9 }, (_, i) => (i === 6 ? 2 ** 30 : 0));

test.each([
  [sum, [{ label: 'x' }], 'output.label is a string, but sum takes numbers'],
  [concat, [1], 'output is a number, but concat joins'],
  [{ loss: sum }, [1], 'output is a number, but its reducer is a record'],
  [{ loss: sum }, [{ loss: 1, toString: 2 }], 'output.toString has no reducer'],
  [{ w: sum }, [{ w: overflowing }, { w: overflowing }], 'overflows at output.w[6]'],
  [sum, [new Float64Array(9), new Float64Array(1)], 'a Float64Array of 9, another a Float64Array of 1'],
  [() => {}, [1, 2], 'the reducer of output returned undefined'],
  [async () => 3, [1, 2], 'the reduced output is a Promise'],
])('refusal %#: %o on %o', (reducer, outputs, message) => {
  expect(() => reduce(reducer, outputs)).toThrow(message);
});
