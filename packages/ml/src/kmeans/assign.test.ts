import { expect, test } from 'vitest';
import { allocate } from '../arena.js';
import { assign, scratchBytes } from './assign.js';

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

// The kernel's definition: even and odd columns add up apart.
function reference(points, centers, dims) {
  const paired = dims - (dims % 2);
  const [sums, sizes] = [new Float64Array(centers.length), new Float64Array(centers.length / dims)];
  const [labels, distances] = [[], []];
  for (let row = 0; row < points.length; row += dims) {
    const all = Array.from(sizes, (_, c) => {
      const lanes = [0, 0, 0];
      for (let j = 0; j < dims; j++) {
        const gap = points[row + j] - centers[c * dims + j];
        lanes[j < paired ? j % 2 : 2] += gap * gap;
      }
      return lanes[0] + lanes[1] + lanes[2];
    });
    const label = all.indexOf(Math.min(...all));
    labels.push(label);
    distances.push(all[label]);
    sizes[label]++;
    for (let j = 0; j < dims; j++) sums[label * dims + j] += points[row + j];
  }
  return { sums, sizes, labels, distances };
}

test.each(
  Object.entries({
    uniform: random,
    'exact ties': () => Math.floor(random() * 3),
    'ties that only float64 can break': () => Math.floor(random() * 3) + random() * 1e-8,
    'ties at the edge of float32': () => Math.floor(random() * 3) + random() * 1e-6,
    'a large offset': () => 1.7e12 + random(),
    'far outliers': () => (random() < 0.02 ? 1e9 : 1) * random(),
    'too large for float32': () => random() * 1e40,
    'squares too large for float32': () => (random() < 0.1 ? 3e19 : 1e14) * (random() - 0.5),
    'too small for float32': () => random() * 1e-22,
  }),
)('the kernel has the bits of a plain search: %s', (_, value) => {
  for (const dims of [1, 2, 3, 8, 13, 32]) {
    for (const count of [1, 2, 5, 16, 19]) {
      const points = Float64Array.from({ length: dims * (dims === 3 ? 2051 : 203) }, value);
      const centers = Float64Array.from({ length: dims * count }, value);
      const [labels, distances] = [[], []];
      const { sums, sizes, inertia } = assign(points, centers, dims, (_first, blockLabels, blockDistances) => {
        labels.push(...blockLabels);
        distances.push(...blockDistances);
      });
      expect({ sums, sizes, labels, distances }, `${dims} × ${count}`).toEqual(reference(points, centers, dims));
      expect(inertia).toBeGreaterThanOrEqual(distances.reduce((a, b) => a + b) * (1 - 1e-12));
      expect(inertia).toBeLessThanOrEqual(distances.reduce((a, b) => a + b) * (1 + 1e-12));
    }
  }
});

test('thousands of partitions share a memory, and keep their numbers', () => {
  const parts = Array.from({ length: 20_000 }, (_, i) => allocate(2, scratchBytes(1, 2)).fill(i));
  expect(new Set(parts.map((part) => part.buffer)).size).toBeLessThanOrEqual(2);
  expect(parts.every((part, i) => assign(part, Float64Array.of(0, 0), 2).inertia === 2 * i * i)).toBe(true);
});
