import { align, locate } from '../arena.js';
import { base64 } from '../nearest.generated.js';
import { defineKernel } from '../webassembly.js';
import type { Memo } from './memo.js';

interface Kernel {
  prepare(centers: number, count: number, dims: number, work: number): void;
  assign(
    points: number,
    rows: number,
    labels: number,
    bounds: number,
    distances: number,
    sums: number,
    sizes: number,
    drift: number,
  ): number;
}

export interface Assignment {
  /** For each centre, the sum of the rows nearest to it. */
  sums: Float64Array;
  sizes: Float64Array;
  inertia: number;
}

/** Sees the labels and squared distances of the rows from `first` on. The arrays are valid only during the call. */
export type Visitor = (first: number, labels: Int32Array, distances: Float64Array) => void;

// V8 swaps in optimised code only between calls, so a call must be short. The size is part of the order of sums.
const BLOCK_ROWS = 1024;

const kernelIn = defineKernel<Kernel>(base64);

function scratchLayout(count: number, dims: number) {
  const bounds = BLOCK_ROWS * 4;
  const distances = bounds + BLOCK_ROWS * 4;
  const centers = distances + BLOCK_ROWS * 8;
  const sums = centers + align(count * dims * 8);
  const sizes = sums + align(count * dims * 8);
  const work = sizes + align(count * 8);
  return { labels: 0, bounds, distances, centers, sums, sizes, work, end: work + 2048 + (dims + 1) * (4 * count + 52) };
}

/** Gives each row of `points` to its nearest centre. */
export function assign(
  points: Float64Array,
  centers: Float64Array,
  dims: number,
  { visit, memo }: { visit?: Visitor; memo?: Memo | undefined } = {},
): Assignment {
  const [rows, count] = [points.length / dims, centers.length / dims];
  const at = scratchLayout(count, dims);
  const { memory, address } = locate(points, at.end);
  const { buffer } = memory;
  const kernel = kernelIn(memory);

  new Float64Array(buffer, at.centers, centers.length).set(centers);
  const sums = new Float64Array(buffer, at.sums, centers.length).fill(0);
  const sizes = new Float64Array(buffer, at.sizes, count).fill(0);
  kernel.prepare(at.centers, count, dims, at.work);
  const drift = memo?.moveTo(centers, dims) ?? Infinity;
  let inertia = 0;
  for (let first = 0; first < rows; first += BLOCK_ROWS) {
    const height = Math.min(BLOCK_ROWS, rows - first);
    const labels = new Int32Array(buffer, at.labels, height);
    const bounds = new Float32Array(buffer, at.bounds, height);
    memo?.recall(first, labels, bounds);
    const block = address + first * dims * 8;
    inertia += kernel.assign(block, height, at.labels, at.bounds, at.distances, at.sums, at.sizes, drift);
    memo?.keep(first, labels, bounds);
    visit?.(first, labels, new Float64Array(buffer, at.distances, height));
  }
  return { sums: sums.slice(), sizes: sizes.slice(), inertia };
}
