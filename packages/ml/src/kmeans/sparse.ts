import { fullColumns } from '../table/design.js';
import type { SparseDesign } from '../table/design.js';
import type { Visitor } from './assign.js';
import type { Memo } from './memo.js';
import type { Points } from './points.js';

const BLOCK_ROWS = 1024;
/** Takes more from a bound than rounding it to float32 can add. */
const SHRINK = 1 - 1e-6;

/** Where each feature lies in a point's row, or -1. */
export function placesIn({ columns }: Points, dims: number): Int32Array {
  if (!columns) return new Int32Array(dims).map((_, j) => j);
  const places = new Int32Array(dims).fill(-1);
  columns.forEach((column, place) => (places[column] = place));
  return places;
}

/**
 * Measures a sparse row's squared distance from centres as |x|² + |c|² - 2 x·c, which costs only the row's entries. Full
 * columns may be large, so they are subtracted instead. The three sums add in the same order, which puts a row that
 * equals a centre at exactly 0.
 */
class Ruler {
  /** Each centre's squared length outside the full columns. */
  readonly norms: Float64Array;
  /** The most that a distance can be off by, beyond its own rounding. */
  readonly slack: number;
  private readonly width: number;
  private readonly full: Uint8Array;
  private readonly places: Int32Array;
  // The current row's entries: from the front up to `front`, and those of full columns from `back` on.
  private readonly at: Int32Array;
  private readonly values: Float64Array;
  private front = 0;
  private back = 0;
  private norm = 0;

  constructor(
    private readonly design: SparseDesign,
    private readonly centers: Points,
  ) {
    const { values, columns } = centers;
    const [width, full] = [(this.width = columns?.length ?? design.dims), (this.full = fullColumns(design))];
    this.places = placesIn(centers, design.dims);
    this.at = new Int32Array(width);
    this.values = new Float64Array(width);
    this.norms = new Float64Array(values.length / width).map((_, c) => {
      let norm = 0;
      for (let j = 0; j < width; j++)
        if (!full[columns ? columns[j]! : j]) norm += values[c * width + j]! * values[c * width + j]!;
      return norm;
    });
    this.slack = 8 * width * Number.EPSILON * this.norms.reduce((a, b) => Math.max(a, b));
  }

  moveTo(row: number): void {
    const { at, values, places, full } = this;
    const { offsets, indices, values: cells } = this.design;
    let front = 0;
    let back = this.width;
    let norm = 0;
    for (let e = offsets[row]!, end = offsets[row + 1]!; e < end; e++) {
      const place = places[indices[e]!]!;
      const isFull = place >= 0 && full[indices[e]!] === 1;
      if (!isFull) norm += cells[e]! * cells[e]!;
      if (place < 0) continue;
      const slot = isFull ? --back : front++;
      at[slot] = place;
      values[slot] = cells[e]!;
    }
    this.front = front;
    this.back = back;
    this.norm = norm;
  }

  distanceFrom(center: number): number {
    const { at, values, front, width } = this;
    const cells = this.centers.values;
    const start = center * width;
    let product = 0;
    for (let e = 0; e < front; e++) product += values[e]! * cells[start + at[e]!]!;
    let total = this.norm + this.norms[center]! - 2 * product;
    if (total < 0) total = 0;
    for (let e = this.back; e < width; e++) {
      const gap = values[e]! - cells[start + at[e]!]!;
      total += gap * gap;
    }
    return total;
  }
}

/** Finds the nearest centre of each row. A tie goes to the first. */
export function visitSparse(design: SparseDesign, centers: Points, visit: Visitor, memo?: Memo): void {
  const ruler = new Ruler(design, centers);
  const [count, slack] = [ruler.norms.length, ruler.slack];
  const drift = memo?.moveTo(centers.values, design.dims) ?? Infinity;
  for (let first = 0; first < design.rows; first += BLOCK_ROWS) {
    const height = Math.min(BLOCK_ROWS, design.rows - first);
    const [labels, bounds, distances] = [new Int32Array(height), new Float32Array(height), new Float64Array(height)];
    memo?.recall(first, labels, bounds);
    for (let i = 0; i < height; i++) {
      ruler.moveTo(first + i);
      const bound = (bounds[i] = (bounds[i]! - drift) * SHRINK);
      if (bound > 0 && (distances[i] = ruler.distanceFrom(labels[i]!)) + slack < bound * bound) continue;
      let least = Infinity;
      let second = Infinity;
      for (let c = 0; c < count; c++) {
        const squared = ruler.distanceFrom(c);
        if (squared < least) {
          second = least;
          least = squared;
          labels[i] = c;
        } else if (squared < second) second = squared;
      }
      distances[i] = least;
      bounds[i] = Math.min(Math.sqrt(Math.max(0, second - slack)) * SHRINK, 1e38);
    }
    memo?.keep(first, labels, bounds);
    visit(first, labels, distances);
  }
}
