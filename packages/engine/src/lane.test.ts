import { expect, test } from 'vitest';
import { Lane } from './lane.js';

function gathered(array, chunkBytes, writable) {
  let whole;
  Lane.of(array, chunkBytes, writable).gather((full) => (whole = full));
  expect(whole).toEqual(array);
  expect(whole.byteLength).toBe(whole.buffer.byteLength);
  return whole;
}

const counting = (length) => Float64Array.from({ length }, (_, i) => i);

test("one chunk that is imru's own, and all of its buffer, is gathered with no copy", () => {
  const array = counting(100);
  expect(gathered(array, 800, true).buffer).toBe(array.buffer);
});

test.each([
  ["the job's own array", counting(100), 800, false],
  ['several chunks', counting(100), 96, true],
  ['a chunk that shares its buffer', counting(101).subarray(1), 800, true],
])('gathering copies %s', (_, array, chunkBytes, writable) => {
  expect(gathered(array, chunkBytes, writable).buffer).not.toBe(array.buffer);
});

test.each([1, 7, 8, 9, 23])('a sum of %i doubles reaches every element', (length) => {
  const [left, right] = [counting(length), counting(length).map((x) => 100 * x + 0.5)];
  let sum;
  Lane.zip('sum', Lane.of(left, 1024, false), Lane.of(right, 1024, false), 'output').gather((full) => (sum = full));
  expect(sum).toEqual(counting(length).map((x) => 101 * x + 0.5));
});
