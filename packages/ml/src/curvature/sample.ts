import { isDeepStrictEqual } from 'node:util';
import { copyBlock } from '../blocks/blocks.js';
import { DenseBlocks } from '../blocks/dense.js';
import { dot } from '../matrix.js';
import type { Design } from '../table/design.js';
import { momentsOf } from '../table/moments.js';
import { gramOf } from './gram.js';

/** Asks a partition for the second derivatives of its loss. */
export interface Probe {
  /** The features whose products with each other are wanted, rising. Of the others, only the squares are. */
  head: Uint32Array;
  /** The products are estimated from about this share of the rows. */
  share: number;
  /** One over each feature's variance, or 0 where it has none. It is needed only if the share is under 1. */
  precisions: Float64Array | undefined;
}

export interface Curvature {
  /** As `Gram` gives them. */
  products: Float64Array;
  /** Each feature's sum of squares. Absent if the head has them all. */
  squares: Float64Array | undefined;
}

/**
 * `bends` has each row's second derivative, its weight included. With `split`, that is shared out over several matrices:
 * it gives the factors of a row that stands for `count` rows.
 */
export function sampleCurvature(
  design: Design,
  origin: Float64Array,
  { head, share, precisions }: Probe,
  bends: Float64Array,
  split?: { matrices: number; factorsOf(row: number, count: number): ArrayLike<number> },
): Curvature {
  const gram = gramOf(design, origin, head, split?.matrices ?? 1);
  const factor = new Float64Array(1);
  const add = (row: number, count: number) => {
    factor[0] = count * bends[row]!;
    gram.add(row, split ? split.factorsOf(row, count) : factor);
  };
  if (precisions) {
    const { rows, counts } = pickRows(bends, leverages(design, origin, precisions), share);
    for (let i = 0; i < rows.length; i++) add(rows[i]!, counts[i]!);
  } else for (let i = 0; i < design.rows; i++) add(i, 1);
  return { products: gram.sums(), squares: head.length < design.dims ? squaresOf(design, origin, bends) : undefined };
}

function squaresOf(design: Design, origin: Float64Array, bends: Float64Array): Float64Array {
  const { weight, means, scatter } = momentsOf({ ...design, weights: bends });
  return scatter.map((sum, j) => weight && sum + weight * (means[j]! - origin[j]!) * (means[j]! - origin[j]!));
}

// By a design's values, which never change, and which serve run after run if they are a held table's.
const knownLeverages = new WeakMap<Float64Array, { units: Float64Array[]; lengths: Float32Array }>();

/** Each row's squared length in standard units. It is large for an outlier, or a row with a rare feature. */
function leverages(design: Design, origin: Float64Array, precisions: Float64Array): Float32Array {
  const known = knownLeverages.get(design.values);
  if (known && isDeepStrictEqual(known.units, [origin, precisions])) return known.lengths;
  const lengths = new Float32Array(design.rows);
  knownLeverages.set(design.values, { units: [origin.slice(), precisions.slice()], lengths });
  if (design.kind === 'dense') {
    const blocks = new DenseBlocks(design, origin, 1, Float64Array.from([...precisions, 1]));
    blocks.forEach((first, count) => {
      blocks.square();
      blocks.score();
      copyBlock(blocks.scores, lengths, first, count);
    });
    return lengths;
  }
  const { offsets, indices, values } = design;
  const ofZeros = dot(
    origin,
    origin.map((mean, j) => mean * precisions[j]!),
  );
  for (let i = 0; i < lengths.length; i++) {
    let length = ofZeros;
    for (let e = offsets[i]!; e < offsets[i + 1]!; e++) {
      length += values[e]! * (values[e]! - 2 * origin[indices[e]!]!) * precisions[indices[e]!]!;
    }
    lengths[i] = 1 + Math.max(0, length);
  }
  return lengths;
}

/**
 * Picks rows at even steps along the sum of their importance, so that the few that carry most of the curvature are never
 * missed, and says how many rows each stands for.
 */
function pickRows(bends: Float64Array, lengths: Float32Array, share: number) {
  const wanted = share * bends.length;
  const step = totalImportance(bends, lengths) / wanted;
  // Each pick uses up a step of the total, and the first half step is given.
  const [rows, counts] = [new Uint32Array(Math.ceil(wanted) + 1), new Float64Array(Math.ceil(wanted) + 1)];
  const picked = step > 0 ? pickAtSteps(bends, lengths, step, rows, counts) : 0;
  return { rows: rows.subarray(0, picked), counts };
}

function totalImportance(bends: Float64Array, lengths: Float32Array): number {
  let total = 0;
  for (let i = 0; i < bends.length; i++) total += bends[i]! * lengths[i]!;
  return total;
}

function pickAtSteps(
  bends: Float64Array,
  lengths: Float32Array,
  step: number,
  rows: Uint32Array,
  counts: Float64Array,
): number {
  let picked = 0;
  for (let i = 0, credit = step / 2; i < bends.length; i++) {
    const importance = bends[i]! * lengths[i]!;
    if (importance === 0) continue;
    if (importance < step) {
      if ((credit += importance) < step) continue;
      credit -= step;
    }
    rows[picked] = i;
    counts[picked++] = importance < step ? step / importance : 1;
  }
  return picked;
}
