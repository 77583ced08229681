import { expect, test } from 'vitest';
import { kmeans } from '#ml';
import { relativeError, sequence, sparseOf, train } from '../../../../test/training.js';
import { clustersOf } from './clusters.js';
import { Memo } from './memo.js';

const random = sequence();
/** A timestamp, whose square has no digits left for the rest, and two categories. */
const rows = Array.from({ length: 1500 }, () => {
  const row = Array(41).fill(0);
  row[1 + Math.floor(20 * random())] = row[21 + Math.floor(20 * random())] = 1;
  return row.with(0, 1.7e9 + 3 * random());
});

test('sparse rows reach the centres of dense ones', async () => {
  const params = { k: 6, centers: rows.slice(0, 6), tol: 0 };
  const [dense, sparse] = [await train(kmeans, [rows], params), await train(kmeans, [sparseOf({ rows })], params)];
  expect(sparse.result.sizes).toEqual(dense.result.sizes);
  expect(relativeError(sparse.losses.slice(1), dense.losses.slice(1))).toBeLessThan(1e-9);
});

test('a memo changes no bit', () => {
  const design = { kind: 'sparse', rows: rows.length, dims: 41, ...sparseOf({ rows }) };
  const memo = new Memo(rows.length);
  let values = Float64Array.from(rows.slice(0, 6).flat());
  for (let round = 0; round < 25; round++) {
    const { sums, sizes, inertia } = clustersOf(design, { values });
    expect(clustersOf(design, { values }, memo)).toEqual({ sums, sizes, inertia });
    values = sums.map((sum, i) => sum / sizes[Math.floor(i / 41)]);
  }
});

test('a start among many features finds each distinct row, and no more', async () => {
  const featureCount = 100_000;
  const part = (kinds) => ({
    featureCount,
    offsets: Uint32Array.from({ length: kinds.length + 1 }, (_, i) => 2 * i),
    indices: Uint32Array.from(kinds.flatMap((kind) => [7 + kind, featureCount - 1 - 1000 * kind])),
    values: Float64Array.from(kinds.flatMap((kind) => [0.1 + kind, 0.7])),
  });
  const data = [part([...Array(300).fill(0), 1]), part([2, 2, 0])];
  const { result } = await train(kmeans, data, { k: 3 });
  expect(result.sizes.toSorted((a, b) => a - b)).toEqual([1, 2, 301]);
  expect(result.centers[result.sizes.indexOf(2)][featureCount - 2001]).toBe(0.7);
  await expect(train(kmeans, data, { k: 4 })).rejects.toThrow(/only 3 distinct rows/);
  await expect(train(kmeans, [{ ...data[0], featureCount: 1e6 }], { k: 40 })).rejects.toThrow(/lower --k/);
});
