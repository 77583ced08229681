import { rowOf, squaredDistance } from '../matrix.js';
import type { Assignment } from './assign.js';

/** The mean of each cluster. An empty one keeps its centre. */
export function means({ sums, sizes }: Assignment, centers: Float64Array, dims: number): Float64Array {
  return sums.map((sum, i) => {
    const size = sizes[Math.floor(i / dims)]!;
    return size > 0 ? sum / size : centers[i]!;
  });
}

/** The columns' mean variance: the scatter within clusters plus that between them. It needs no pass of its own. */
export function meanVariance({ sums, sizes, inertia }: Assignment, centers: Float64Array, moved: Float64Array): number {
  const dims = centers.length / sizes.length;
  const rows = sizes.reduce((a, b) => a + b, 0);
  const middle = new Float64Array(dims);
  sums.forEach((sum, i) => (middle[i % dims]! += sum / rows));
  const scatter = sizes.reduce((total, size, c) => {
    const mean = rowOf(moved, c, dims);
    return total + size * (squaredDistance(mean, middle) - squaredDistance(mean, rowOf(centers, c, dims)));
  }, inertia);
  return Math.max(0, scatter) / (rows * dims);
}

export function emptyClusters(sizes: Float64Array): number[] {
  return [...sizes.keys()].filter((c) => sizes[c] === 0);
}
