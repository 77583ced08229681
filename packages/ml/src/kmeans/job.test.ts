import { expect, test } from 'vitest';
import { kmeans } from '#ml';
import { referenceAnswer, referenceFile, sparseOf, train } from '../../../../test/training.js';

async function cluster(data, params, seed = 0) {
  const { result, losses, log } = await train(kmeans, data, params, { seed });
  return { result, losses: losses.filter((loss) => loss !== undefined), log };
}

const column = (...values) => values.map((value) => [value]);
const scatter = Array.from({ length: 500 }, (_, i) => [Math.sin(i), Math.sin(i * i), Math.cos(3 * i)]);

test('finds plain clusters, with an empty partition among the others', async () => {
  const { result } = await cluster([column(0, 10), [], column(1, 12, 14)], { k: 2, centers: column(0, 1) });
  expect(result).toEqual({ rows: 5, features: ['column1'], centers: [[0.5], [12]], sizes: [2, 3], inertia: 8.5 });
});

test('rows and flat arrays give the same result', async () => {
  const features = ['a', 'b', 'c'];
  const flat = await cluster([{ features, values: Float64Array.from(scatter.flat()) }], { k: 4 });
  expect(flat.result).toEqual((await cluster([scatter], { k: 4, columns: features })).result);
});

test.each([{ maxRounds: 2 }, { tol: 0.01 }, { tol: 0 }, { restarts: 3 }])(
  'with %j, sizes and inertia belong to the returned centres',
  async (params) => {
    const { result, losses } = await cluster([scatter.slice(0, 200), scatter.slice(200)], { k: 7, ...params });
    const sizes = Array(7).fill(0);
    let inertia = 0;
    for (const row of scatter) {
      const distances = result.centers.map((center) => Math.hypot(...center.map((x, j) => x - row[j])));
      const least = Math.min(...distances);
      sizes[distances.indexOf(least)]++;
      inertia += least * least;
    }
    expect(result.sizes).toEqual(sizes);
    expect(result.inertia).toBeCloseTo(inertia, 9);
    expect(result.inertia).toBe(Math.min(...losses));
  },
);

test('the loss never rises, and stopping early is reported', async () => {
  const params = { k: 7, centers: scatter.slice(0, 7), tol: 0 };
  const full = await cluster([scatter], params);
  expect(full.losses).toEqual(full.losses.toSorted((a, b) => b - a));
  expect(full.log).not.toMatch(/before it converged/);
  const cut = await cluster([scatter], { ...params, maxRounds: 2 });
  expect(cut.losses).toEqual(full.losses.slice(0, 2));
  expect(cut.log).toMatch(/before it converged/);
});

test('empty clusters are refilled', async () => {
  const { result } = await cluster([column(0, 0, 10), column(20, 20)], { k: 3, centers: column(5, 1000, 2000) });
  expect(result.centers.flat().sort((a, b) => a - b)).toEqual([0, 10, 20]);
});

test('rare rows are found among repeats', async () => {
  const { result } = await cluster([column(...Array(2000).fill(0.5), 1, 2, 3)], { k: 4 });
  expect(result.sizes.sort((a, b) => a - b)).toEqual([1, 1, 1, 2000]);
});

test('dropMissing reports how many rows went', async () => {
  const { result, log } = await cluster([column(1, NaN, 3, null)], { k: 1, dropMissing: true });
  expect(result).toMatchObject({ rows: 2, centers: [[2]] });
  expect(log).toMatch(/dropped 2 of 4 rows/);
});

test.each([
  [[column(1, 2)], { k: 3 }, 'BAD_INPUT', /only 2 rows/],
  [[column(0.1, 0.1, 0.1, 2)], { k: 3 }, 'BAD_INPUT', /only 2 distinct rows/],
  [[[]], { k: 1 }, 'BAD_INPUT', /no rows/],
  [[column(1, null)], { k: 1 }, 'BAD_INPUT', /data\[0\] lacks a finite number in row 1/],
  [[[[1, 2], [3]]], { k: 1 }, 'BAD_INPUT', /1 values in row 1/],
  [[column(1), [[1, 2]]], { k: 1 }, 'BAD_INPUT', /different columns/],
  [[column(1e200, -1e200, 0)], { k: 2 }, 'BAD_INPUT', /too large/],
  [[column(1, 2)], { k: 2, centers: column(1) }, 'BAD_INPUT', /centers must have 2 rows/],
  [undefined, { k: 1 }, 'BAD_INPUT', /needs rows/],
  [[column(1)], { k: 0.5 }, 'BAD_PARAMS', /whole number/],
  [[column(1)], { k: 1, restart: 2 }, 'BAD_PARAMS', /restart/],
])('refuses %j with %j', async (data, params, code, message) => {
  await expect(cluster(data, params)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test('reaches the best inertia on S1', async ({ skip }) => {
  const best = referenceAnswer('clusters/s1.txt', skip).inertia;
  const params = { file: referenceFile('clusters/s1.txt', skip), k: 15 };
  const isBest = ({ result }) => Math.abs(result.inertia / best - 1) < 0.001;
  expect(isBest(await cluster(undefined, { ...params, restarts: 10 }))).toBe(true);
  const singles = await Promise.all(Array.from({ length: 20 }, (_, seed) => cluster(undefined, params, seed)));
  expect(singles.filter(isBest).length).toBeGreaterThanOrEqual(19);
});

test('starts from a saved model, whose features are matched by name', async () => {
  const first = await cluster([scatter], { k: 5, tol: 0, columns: ['a', 'b', 'c'] });
  const again = await cluster([scatter.map((row) => row.toReversed())], {
    init: first.result,
    columns: ['c', 'b', 'a'],
  });
  expect(again.result.sizes).toEqual(first.result.sizes);
  expect(again.losses[0]).toBeCloseTo(first.result.inertia, 9);
  await expect(cluster([scatter], { init: first.result })).rejects.toThrow(/the model has the features "a", "b", "c"/);
  await expect(cluster([scatter], { init: first.result, k: 4 })).rejects.toThrow(/has 5 centres/);
});

test("the last round reports the winning start's loss, also on held-out rows", async () => {
  const { result, metrics } = await train(kmeans, [{ rows: scatter, validation: scatter }], { k: 9, restarts: 4 });
  const { inertia } = result;
  expect(metrics.at(-1)).toMatchObject({ loss: inertia, validationInertia: inertia, validationLoss: inertia / 500 });
});

test('sparse rows give the centres of dense ones', async () => {
  const rows = scatter.map((row) => row.map((x) => Math.max(0, x)));
  const { result } = await cluster([sparseOf({ rows })], { k: 3 });
  expect(result).toEqual({ ...(await cluster([rows], { k: 3 })).result, features: ['#0', '#1', '#2'] });
});
