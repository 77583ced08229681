import { rowOf, rowsOf, squaredDistance, stack } from '../matrix.js';
import type { Assignment } from './assign.js';

/** The rounds of k-means|| that draw candidates. One more weighs them. */
export const DRAWS = 4;

const MAX_TRIES = 10;
const MAX_STEPS = 10;
// Roughly the multiplications that the tries may cost together.
const WORK_BUDGET = 2e8;

export function drawSize(k: number): number {
  return 2 * k + 8;
}

export function withoutRepeats(rows: Float64Array[]): Float64Array[] {
  return [...new Map(rows.map((row) => [row.join(), row])).values()];
}

interface Cell {
  readonly point: Float64Array;
  readonly weight: number;
}

/** Clusters the candidates, each standing at the mean of its rows and weighing as much as they. */
export function chooseCenters(
  { sums, sizes }: Assignment,
  k: number,
  dims: number,
  random: () => number,
): Float64Array {
  const cells = Array.from(sizes, (weight, i) => ({
    point: rowOf(sums, i, dims).map((x) => x / weight),
    weight,
  })).filter(({ weight }) => weight > 0);
  const rivals = 2 + Math.floor(Math.log(k));
  const passes = WORK_BUDGET / (cells.length * k * dims);
  const tries = Math.max(1, Math.min(MAX_TRIES, Math.floor(passes / (rivals + MAX_STEPS))));
  const steps = Math.min(MAX_STEPS, Math.ceil(passes));
  const results = Array.from({ length: tries }, () => refine(cells, spreadOut(cells, k, rivals, random), steps));
  return stack(results.reduce((best, result) => (result.cost < best.cost ? result : best)).centers);
}

/** Greedy k-means++: each centre is the best of a few rivals, drawn by their cost so far. */
function spreadOut(cells: Cell[], k: number, rivals: number, random: () => number): Float64Array[] {
  const costsWith = (center: Float64Array, before?: number[]) =>
    cells.map(({ point, weight }, i) => Math.min(weight * squaredDistance(point, center), before?.[i] ?? Infinity));
  const centers = [
    cells[
      pick(
        cells.map(({ weight }) => weight),
        random,
      )
    ]!.point,
  ];
  let costs = costsWith(centers[0]!);
  while (centers.length < k) {
    const best = Array.from({ length: rivals }, () => {
      const { point } = cells[pick(costs, random)]!;
      const after = costsWith(point, costs);
      return { point, after, cost: total(after) };
    }).reduce((a, b) => (b.cost < a.cost ? b : a));
    centers.push(best.point);
    costs = best.after;
  }
  return centers;
}

/** Weighted Lloyd steps. */
function refine(cells: Cell[], start: Float64Array[], steps: number): { centers: Float64Array[]; cost: number } {
  const dims = start[0]!.length;
  let [centers, cost] = [start, Infinity];
  for (let step = 0; step < steps; step++) {
    const sums = rowsOf(new Float64Array(centers.length * dims), dims);
    const weights = new Float64Array(centers.length);
    const before = cost;
    cost = 0;
    for (const { point, weight } of cells) {
      let [label, least] = [0, Infinity];
      for (let c = 0; c < centers.length; c++) {
        const distance = squaredDistance(point, centers[c]!);
        if (distance < least) [label, least] = [c, distance];
      }
      const sum = sums[label]!;
      for (let j = 0; j < dims; j++) sum[j]! += weight * point[j]!;
      weights[label]! += weight;
      cost += weight * least;
    }
    if (cost >= before) break;
    centers = centers.map((center, c) => (weights[c] ? sums[c]!.map((x) => x / weights[c]!) : center));
  }
  return { centers, cost };
}

function pick(weights: number[], random: () => number): number {
  let left = random() * total(weights);
  return Math.max(
    0,
    weights.findIndex((weight) => (left -= weight) < 0),
  );
}

function total(values: number[]): number {
  return values.reduce((a, b) => a + b, 0);
}
