import { expect, test } from 'vitest';
import { draw, mergeDraws } from './draw.js';

let seed = 7;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

test('rows are drawn in proportion to their squared distance, across partitions', () => {
  const counts = [0, 0, 0, 0];
  const from = (...rows) =>
    draw(
      { kind: 'dense', rows: rows.length, dims: 1, values: Float64Array.from(rows) },
      { values: Float64Array.of(0) },
      1,
      random,
    );
  for (let i = 0; i < 7000; i++) counts[mergeDraws(from(0, 1, 3, 1), from(2, 2)).points.values[0]]++;
  expect(counts[0]).toBe(0);
  [2, 8, 9].forEach((weight, i) => expect(Math.abs(counts[i + 1] / 7000 - weight / 19)).toBeLessThan(0.02));
});
