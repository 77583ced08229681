import { expect, test } from 'vitest';
import { allocate } from '../arena.js';
import { rowsOf } from '../matrix.js';
import { assign } from './assign.js';
import { Memo } from './memo.js';

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

// The kernel's order of additions: even and odd columns apart, and a tree within each run of eight.
function distance(x, c) {
  const square = (j) => (x[j] - c[j]) * (x[j] - c[j]);
  const lanes = [0, 1].map((lane) => {
    let [total, j] = [0, lane];
    for (; j - lane + 8 <= x.length; j += 8) total += square(j) + square(j + 2) + (square(j + 4) + square(j + 6));
    for (; j - lane + 2 <= x.length; j += 2) total += square(j);
    return total;
  });
  return lanes[0] + lanes[1] + (x.length % 2 ? square(x.length - 1) : 0);
}

function reference(points, centers, dims) {
  const [sums, sizes] = [new Float64Array(centers.length), new Float64Array(centers.length / dims)];
  const [labels, distances, rivals] = [[], [], rowsOf(centers, dims)];
  for (const row of rowsOf(points, dims)) {
    const all = rivals.map((center) => distance(row, center));
    const label = all.indexOf(Math.min(...all));
    labels.push(label);
    distances.push(all[label]);
    sizes[label]++;
    row.forEach((x, j) => (sums[label * dims + j] += x));
  }
  return { sums, sizes, labels, distances };
}

function observe(points, centers, dims, memo) {
  const [labels, distances] = [[], []];
  const visit = (_first, blockLabels, blockDistances) => {
    labels.push(...blockLabels);
    distances.push(...blockDistances);
  };
  return { ...assign(points, centers, dims, { visit, memo }), labels, distances };
}

const KINDS = Object.entries({
  uniform: random,
  'exact ties': () => Math.floor(random() * 3),
  'ties that only float64 can break': () => Math.floor(random() * 3) + random() * 1e-8,
  'ties at the edge of float32': () => Math.floor(random() * 3) + random() * 1e-6,
  'a large offset': () => 1.7e12 + random(),
  'far outliers': () => (random() < 0.02 ? 1e9 : 1) * random(),
  'too large for float32': () => random() * 1e40,
  'squares too large for float32': () => (random() < 0.1 ? 3e19 : 1e14) * (random() - 0.5),
  'too small for float32': () => random() * 1e-22,
});

test.each(KINDS)('the kernel has the bits of a plain search: %s', (_, value) => {
  for (const dims of [1, 2, 3, 8, 13, 32]) {
    for (const count of [1, 2, 5, 16, 19]) {
      const points = Float64Array.from({ length: dims * (dims === 3 ? 2051 : 203) }, value);
      const centers = Float64Array.from({ length: dims * count }, value);
      const { sums, sizes, labels, distances, inertia } = observe(points, centers, dims);
      expect({ sums, sizes, labels, distances }, `${dims} × ${count}`).toEqual(reference(points, centers, dims));
      expect(inertia).toBeGreaterThanOrEqual(distances.reduce((a, b) => a + b) * (1 - 1e-12));
      expect(inertia).toBeLessThanOrEqual(distances.reduce((a, b) => a + b) * (1 + 1e-12));
    }
  }
});

test.each(KINDS)('a memo changes no bit, however the centres move: %s', (_, value) => {
  for (const dims of [1, 2, 11]) {
    const points = Float64Array.from({ length: dims * 1100 }, value);
    const memo = new Memo(1100);
    let centers = Float64Array.from({ length: dims * 6 }, value);
    for (const step of [0, 1e-9, 1e-7, 1e-3, 0.02, 0.02, 0.02, 0.3, 1, 1e-8, 0.01, 0]) {
      centers = centers.map((x) => x + step * (value() - x));
      expect(observe(points, centers, dims, memo)).toEqual(observe(points, centers, dims));
    }
    const fewer = centers.subarray(dims);
    expect(observe(points, fewer, dims, memo)).toEqual(observe(points, fewer, dims));
  }
});

test('thousands of partitions share a memory, and keep their numbers', () => {
  const parts = Array.from({ length: 20_000 }, (_, i) => allocate(2).fill(i));
  expect(new Set(parts.map((part) => part.buffer)).size).toBeLessThanOrEqual(2);
  expect(parts.every((part, i) => assign(part, Float64Array.of(0, 0), 2).inertia === 2 * i * i)).toBe(true);
});
