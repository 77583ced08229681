import { expect, test } from 'vitest';
import { concat, max, min, sum } from './reducers.js';

test('sum, min and max go element by element through arrays and records, and change neither operand', () => {
  const left = { n: 1, big: 5n, rows: [[1, 9], Int16Array.of(-2, 7)], f: Float32Array.of(0.5), only: undefined };
  const right = { only: 4, f: Float32Array.of(2), rows: [[3, 2], Int16Array.of(1, 1)], big: -1n, n: 2 };
  const before = structuredClone([left, right]);
  const shaped = (n, big, row, ints, f) => ({
    n,
    big,
    rows: [row, Int16Array.from(ints)],
    f: Float32Array.of(f),
    only: 4,
  });
  expect(sum(left, right)).toStrictEqual(shaped(3, 4n, [4, 11], [-1, 8], 2.5));
  expect(min(left, right)).toStrictEqual(shaped(1, -1n, [1, 2], [-2, 1], 0.5));
  expect(max(left, right)).toStrictEqual(shaped(2, 5n, [3, 9], [1, 7], 2));
  expect([left, right]).toStrictEqual(before);
});

test('min and max let NaN win and tell the zeros apart, on either side', () => {
  const [left, right] = [Float64Array.of(NaN, 1, 0, -0), Float64Array.of(1, NaN, -0, 0)];
  expect([...min(left, right)]).toEqual([NaN, NaN, -0, -0]);
  expect([...max(left, right)]).toEqual([NaN, NaN, 0, 0]);
});

test('undefined contributes nothing', () => {
  for (const reduce of [sum, min, max, concat]) {
    expect([reduce(undefined, [1]), reduce([1], undefined)]).toEqual([[1], [1]]);
  }
});

test('concat joins arrays, strings and typed arrays', () => {
  expect(concat([[1]], [[2], 3])).toEqual([[1], [2], 3]);
  expect(concat('a', 'b')).toBe('ab');
  expect(concat(Int32Array.of(1, 2).subarray(1), Int32Array.of(3))).toStrictEqual(Int32Array.of(2, 3));
  expect(() => concat([1], 'a')).toThrow('one partition has an array of 1, another a string');
});

test.each([
  [Int32Array.of(0, 2 ** 31 - 1), Int32Array.of(0, 1), 'overflows at output[1]: 2147483648 does not fit in Int32Array'],
  [Uint8ClampedArray.of(255), Uint8ClampedArray.of(1), 'overflows at output[0]'],
  [BigInt64Array.of(-(2n ** 63n)), BigInt64Array.of(-1n), 'overflows at output[0]'],
  [{ a: [[1]] }, { a: [[1, 2]] }, 'output.a[0]: one partition has an array of 1, another an array of 2'],
  [new Float32Array(1), new Float64Array(1), 'a Float32Array of 1, another a Float64Array of 1'],
  [{ a: 1 }, { a: 1, 'b c': 2 }, 'output["b c"]: one partition has a field, another no such field'],
  [1, 1n, 'a number, another a bigint'],
])('sum refuses %o and %o', (left, right, message) => {
  expect(() => sum(left, right)).toThrow(
    expect.objectContaining({ code: 'BAD_REDUCE', message: expect.stringContaining(message) }),
  );
});
