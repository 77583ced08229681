import type { BinLayout } from './binning.js';
import { BIN_SUMS } from './kernel.js';
import type { Sides } from './sides.js';

/** A split must gain more than this share of its node's own score, which rounding alone could give. */
const LEAST_GAIN = 1e-10;
/** A category with fewer rows in the node stays with the rest. */
const CATEGORY_ROWS = 10;
/** Categories are ranked as if each had this many more rows, with no gradient. */
const CATEGORY_SMOOTHING = 10;
/** Half of a block. With fewer, the trees are too shallow to reach all blocks of a column of thousands. */
const MAX_LISTED = 128;

/** Whole numbers, as in a bin of a histogram. */
export interface Sums {
  readonly gradient: number;
  readonly hessian: number;
  readonly rows: number;
}

/** `l2` and `leastHessian` are in the units of the histograms. */
export interface Limits {
  readonly l2: number;
  readonly leastHessian: number;
  readonly leastRows: number;
}

export interface Found {
  readonly sides: Sides;
  readonly left: Sums;
  readonly gain: number;
}

export function difference(whole: Sums, part: Sums): Sums {
  return {
    gradient: whole.gradient - part.gradient,
    hessian: whole.hessian - part.hessian,
    rows: whole.rows - part.rows,
  };
}

/** Adds up some bins of a histogram, counted from `start`. */
export function sumBins(histogram: Float64Array, start: number, bins: readonly number[]): Sums {
  const sums = { gradient: 0, hessian: 0, rows: 0 };
  for (const bin of bins) {
    const at = BIN_SUMS * (start + bin);
    sums.gradient += histogram[at]!;
    sums.hessian += histogram[at + 1]!;
    sums.rows += histogram[at + 2]!;
  }
  return sums;
}

export function range(start: number, end: number): number[] {
  const all: number[] = [];
  for (let i = start; i < end; i++) all.push(i);
  return all;
}

/** The split of a node that lowers the loss most, if any does. Among equals the first feature wins. */
export function findSplit(
  histogram: Float64Array,
  node: Sums,
  { starts, categorical }: BinLayout,
  features: Iterable<number>,
  limits: Limits,
): Found | undefined {
  const own = (node.gradient * node.gradient) / (node.hessian + limits.l2);
  // Copies of one shape keep the search's reads of them fast.
  const [{ gradient, hessian, rows }, { l2, leastHessian, leastRows }] = [node, limits];
  const search = new Search(
    histogram,
    { gradient, hessian, rows },
    { l2, leastHessian, leastRows },
    own * (1 + LEAST_GAIN),
  );
  for (const feature of features) {
    const [start, end] = [starts[feature]!, starts[feature + 1]!];
    if (categorical[feature]) search.categories(feature, start, end);
    else search.numbers(feature, start, end);
  }
  const { sides, score } = search;
  if (!sides) return undefined;
  const [start, end] = [starts[sides.feature]!, starts[sides.feature + 1]!];
  const left = sumBins(histogram, start, sides.listed ?? range(sides.gapsLeft ? 0 : 1, sides.last + 1));
  if (sides.listed) return { sides, left, gain: score - own };
  // What no row here speaks for: empty bins are shared between the sides, and gaps follow most rows.
  const isEmpty = (bin: number) => histogram[BIN_SUMS * (start + bin) + 2] === 0;
  let next = sides.last + 1;
  while (start + next < end && isEmpty(next)) next++;
  const last = start + next === end ? next - 1 : (sides.last + next - 1) >> 1;
  const gapsLeft = isEmpty(0) ? 2 * left.rows > rows : sides.gapsLeft;
  return { sides: { feature: sides.feature, last, gapsLeft }, left, gain: score - own };
}

class Search {
  sides?: Sides;

  constructor(
    private readonly histogram: Float64Array,
    private readonly node: Sums,
    private readonly limits: Limits,
    /** The score to beat. */
    public score: number,
  ) {}

  numbers(feature: number, start: number, end: number): void {
    const hasGaps = this.histogram[BIN_SUMS * start + 2]! > 0;
    for (let withGaps = 0; withGaps <= Number(hasGaps); withGaps++) {
      const last = this.scan(start, end, withGaps);
      if (last > 0) this.sides = { feature, last, gapsLeft: withGaps === 1 };
    }
  }

  /** Categories are ranked by their mean gradient, and sets are taken from both ends. */
  categories(feature: number, start: number, end: number): void {
    const { histogram, node } = this;
    const smoothing = (CATEGORY_SMOOTHING * node.hessian) / node.rows;
    const least = Math.min(CATEGORY_ROWS, this.limits.leastRows);
    const ranked: { bin: number; mean: number }[] = [];
    for (let bin = 0, at = BIN_SUMS * start; start + bin < end; bin++, at += BIN_SUMS) {
      if (histogram[at + 2]! < least) continue;
      const mean = histogram[at]! - (node.gradient * histogram[at + 1]!) / node.hessian;
      ranked.push({ bin, mean: mean / (histogram[at + 1]! + smoothing) });
    }
    const rising = ranked.toSorted((a, b) => a.mean - b.mean).map(({ bin }) => bin);
    for (const order of [rising, rising.toReversed()]) {
      let [gradient, hessian, rows, count] = [0, 0, 0, 0];
      for (let i = 0; i < Math.min(order.length, MAX_LISTED); i++) {
        const at = BIN_SUMS * (start + order[i]!);
        gradient += histogram[at]!;
        hessian += histogram[at + 1]!;
        rows += histogram[at + 2]!;
        if (this.improves(gradient, hessian, rows)) count = i + 1;
      }
      if (count === 0) continue;
      // Gaps and categories that have no bin go right, so a set that holds the first bin is named by what it lacks.
      const chosen = new Set(order.slice(0, count));
      this.sides = { feature, listed: range(1, end - start).filter((bin) => chosen.has(bin) !== chosen.has(0)) };
    }
  }

  /** The last bin on the left of the best split so far, or 0 if none here beats it. */
  private scan(start: number, end: number, withGaps: number): number {
    const { histogram } = this;
    const { l2 } = this.limits;
    const [allGradient, allHessian] = [this.node.gradient, this.node.hessian + 2 * l2];
    let at = BIN_SUMS * start;
    let gradient = withGaps * histogram[at]!;
    let hessian = withGaps * histogram[at + 1]!;
    let rows = withGaps * histogram[at + 2]!;
    let { score } = this;
    let last = 0;
    for (let bin = 1; start + bin < end; bin++) {
      at += BIN_SUMS;
      gradient += histogram[at]!;
      hessian += histogram[at + 1]!;
      rows += histogram[at + 2]!;
      // Nearly all fail this form of the test, which has no division.
      const other = allGradient - gradient;
      const left = hessian + l2;
      const right = allHessian - left;
      if (gradient * gradient * right + other * other * left <= score * left * right) continue;
      if (!this.improves(gradient, hessian, rows)) continue;
      score = this.score;
      last = bin;
    }
    return last;
  }

  /** Whether a left side of these sums is allowed and beats the score, which it then raises. */
  private improves(gradient: number, hessian: number, rows: number): boolean {
    const { node, limits } = this;
    if (Math.min(rows, node.rows - rows) < limits.leastRows) return false;
    if (Math.min(hessian, node.hessian - hessian) < limits.leastHessian) return false;
    const other = node.gradient - gradient;
    const score =
      (gradient * gradient) / (hessian + limits.l2) + (other * other) / (node.hessian - hessian + limits.l2);
    if (score <= this.score) return false;
    this.score = score;
    return true;
  }
}
