import { expect, test } from 'vitest';
import { createRandom } from './random.js';

const draws = (count, ...stream) => Array.from({ length: count }, createRandom(...stream));

test('streams are pinned, as stored runs replay on them', () => {
  expect(draws(2, 0, 0, 1)).toEqual([0.49398754892590024, 0.3469395834881841]);
  expect(draws(2, -(2 ** 40), 'update', 200)).toEqual([0.03045047528979028, 0.2739428972693645]);
});

/** Pearson's statistic over 100 equal cells lies between 55 and 160 for all but 2 in 10,000 uniform samples. */
function expectUniform(cells) {
  const counts = Array(100).fill(0);
  for (const cell of cells) counts[cell]++;
  const mean = cells.length / 100;
  const statistic = counts.reduce((total, count) => total + (count - mean) ** 2 / mean, 0);
  expect(counts).toHaveLength(100);
  expect(statistic).toBeGreaterThan(55);
  expect(statistic).toBeLessThan(160);
}

const pairCells = (xs, ys) => ys.map((y, i) => 10 * Math.floor(xs[i] * 10) + Math.floor(y * 10));

test('a stream is uniform in its high bits, its low bits and its successive pairs', () => {
  const xs = draws(50_000, 0, 0, 1);
  expectUniform(xs.map((x) => Math.floor(x * 100)));
  expectUniform(xs.map((x) => (x * 2 ** 53) % 100));
  expectUniform(pairCells(xs, xs.slice(1)));
});

test.each([
  ['seeds', (i) => [i, 0, 1]],
  ['seeds that differ above 32 bits', (i) => [i * 2 ** 32, 0, 1]],
  ['partitions', (i) => [0, i, 1]],
  ['rounds', (i) => [0, 0, i]],
])('neighbouring %s have independent streams', (_, stream) => {
  const firsts = Array.from({ length: 20_000 }, (_, i) => createRandom(...stream(i))());
  expectUniform(pairCells(firsts, firsts.slice(1)));
  expectUniform(pairCells(draws(20_000, ...stream(0)), draws(20_000, ...stream(1))));
});

test('no two streams of a grid start alike', () => {
  const range = Array.from({ length: 20 }, (_, i) => i);
  const firsts = range.flatMap((seed) =>
    ['update', ...range].flatMap((task) => range.map((round) => createRandom(seed, task, round)())),
  );
  expect(new Set(firsts).size).toBe(20 * 21 * 20);
});
