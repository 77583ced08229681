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
 * A sparse row's squared distance from a centre: that over its entries, plus the centre's squared length elsewhere. The
 * latter is a difference of two sums. They leave out the full columns, which may be large, and they add in the same
 * order, so a row that equals the centre is at exactly 0.
 */
function measurer(design: SparseDesign, centers: Points) {
  const { offsets, indices, values, dims } = design;
  const [full, places, cells] = [fullColumns(design), placesIn(centers, dims), centers.values];
  const width = centers.columns?.length ?? dims;
  const norms = new Float64Array(cells.length / width).map((_, c) => {
    let norm = 0;
    for (let j = 0; j < width; j++)
      if (!full[centers.columns?.[j] ?? j]) norm += cells[c * width + j]! * cells[c * width + j]!;
    return norm;
  });
  const distance = (row: number, c: number) => {
    let near = 0;
    let covered = 0;
    for (let e = offsets[row]!, end = offsets[row + 1]!; e < end; e++) {
      const j = indices[e]!;
      const center = places[j]! < 0 ? 0 : cells[c * width + places[j]!]!;
      near += (values[e]! - center) * (values[e]! - center);
      if (full[j] === 0) covered += center * center;
    }
    return near + Math.max(0, norms[c]! - covered);
  };
  // The most that the difference can be off by.
  const slack = 2 * width * Number.EPSILON * norms.reduce((a, b) => Math.max(a, b));
  return { count: norms.length, distance, slack };
}

/** Finds the nearest centre of each row. A tie goes to the first. */
export function visitSparse(design: SparseDesign, centers: Points, visit: Visitor, memo?: Memo): void {
  const { count, distance, slack } = measurer(design, centers);
  const drift = memo?.moveTo(centers.values, design.dims) ?? Infinity;
  for (let first = 0; first < design.rows; first += BLOCK_ROWS) {
    const height = Math.min(BLOCK_ROWS, design.rows - first);
    const [labels, bounds, distances] = [new Int32Array(height), new Float32Array(height), new Float64Array(height)];
    memo?.recall(first, labels, bounds);
    for (let i = 0; i < height; i++) {
      const bound = (bounds[i] = (bounds[i]! - drift) * SHRINK);
      if (bound > 0 && (distances[i] = distance(first + i, labels[i]!)) + slack < bound * bound) continue;
      let least = Infinity;
      let second = Infinity;
      for (let c = 0; c < count; c++) {
        const squared = distance(first + i, c);
        second = Math.min(second, Math.max(least, squared));
        if (squared >= least) continue;
        least = squared;
        labels[i] = c;
      }
      distances[i] = least;
      bounds[i] = Math.min(Math.sqrt(Math.max(0, second - slack)) * SHRINK, 1e38);
    }
    memo?.keep(first, labels, bounds);
    visit(first, labels, distances);
  }
}
