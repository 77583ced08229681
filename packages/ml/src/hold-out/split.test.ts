import { expect, test } from 'vitest';
import { heldOutRows } from './split.js';

const chosen = (starts, split) =>
  starts.slice(1).flatMap((_, i) => [...heldOutRows({ key: 1, starts: Float64Array.from(starts), ...split }, i)]);

test.each([2, 7, 256, 257, 5000])('of %i rows each is in one fold, whatever the partitions', (rows) => {
  const edges = [0, rows >> 2, rows >> 1, rows];
  const folds = [0, 1, 2].map((k) => chosen([0, rows], { from: edges[k], to: edges[k + 1] }));
  expect(folds.map((fold) => fold.filter(Boolean).length)).toEqual([0, 1, 2].map((k) => edges[k + 1] - edges[k]));
  expect(folds[0].map((_, row) => folds[0][row] + folds[1][row] + folds[2][row])).toEqual(Array(rows).fill(1));
  expect(chosen([0, 0, 1, rows - 1, rows], { from: edges[2], to: rows })).toEqual(folds[2]);
});

test('the choice follows no stretch or stride of the rows, nor that of another key', () => {
  const [ours, theirs] = [1, 2].map((key) => chosen([0, 40_000], { key, from: 0, to: 8000 }));
  const groups = [(row) => row < 10_000, (row) => row % 4 === 1, (row) => ours[row - 1], (row) => theirs[row]];
  for (const isIn of groups) {
    const group = ours.filter((_, row) => isIn(row));
    expect(Math.abs(group.filter(Boolean).length / group.length - 0.2)).toBeLessThan(0.015);
  }
});
