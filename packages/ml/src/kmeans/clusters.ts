import type { Design } from '../table/design.js';
import { assign } from './assign.js';
import type { Assignment, Visitor } from './assign.js';
import type { Memo } from './memo.js';
import type { Points } from './points.js';
import { placesIn, visitSparse } from './sparse.js';

/** A memo keeps a copy of the centres, in each partition. */
const MAX_REMEMBERED = 1_000_000;

/** Shows `visit` the nearest centre of each row. Dense rows need centres that have every feature. */
export function visitNearest(design: Design, centers: Points, visit: Visitor, memo?: Memo): void {
  if (design.kind === 'dense') assign(design.values, centers.values, design.dims, { visit, memo });
  else
    visitSparse(design, centers, visit, centers.columns || centers.values.length > MAX_REMEMBERED ? undefined : memo);
}

/** Gives each row to its nearest centre. The sums have the columns that the centres have. */
export function clustersOf(design: Design, centers: Points, memo?: Memo): Assignment {
  const { values, weights, dims } = design;
  if (design.kind === 'dense' && !weights) return assign(values, centers.values, dims, { memo });
  const [width, places] = [centers.columns?.length ?? dims, placesIn(centers, dims)];
  const [sums, sizes] = [new Float64Array(centers.values.length), new Float64Array(centers.values.length / width)];
  let inertia = 0;
  const visit: Visitor = (first, labels, distances) => {
    let total = 0;
    for (let i = 0, row = first; i < labels.length; i++, row++) {
      const weight = weights ? weights[row]! : 1;
      const start = labels[i]! * width;
      if (design.kind === 'dense') for (let j = 0; j < dims; j++) sums[start + j]! += weight * values[row * dims + j]!;
      else {
        for (let e = design.offsets[row]!, end = design.offsets[row + 1]!; e < end; e++) {
          const place = places[design.indices[e]!]!;
          if (place >= 0) sums[start + place]! += weight * values[e]!;
        }
      }
      sizes[labels[i]!]! += weight;
      total += weight * distances[i]!;
    }
    inertia += total;
  };
  visitNearest(design, centers, visit, memo);
  return { sums, sizes, inertia };
}
