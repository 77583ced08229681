// With no penalty, the loss has no minimum if some direction makes a few rows surer for ever, and none less sure. Often
// that is one feature, which the data shows at once. Otherwise the loss levels off while the weights keep drifting that
// way, so their drift is examined.
import { blocksOf } from '../blocks/blocks.js';
import { BLOCK_ROWS } from '../blocks/kernel.js';
import { stack } from '../matrix.js';
import type { Design } from '../table/design.js';
import type { Label } from '../table/features.js';
import { truthsOf } from '../table/held-out.js';
import type { Candidate } from './log-loss.js';

/** The most that a row's margin, its log-odds over another class, has risen and fallen. */
export interface Drift {
  rise: number;
  fall: number;
}

/** Drift is measured from the first weights whose step promises under this share of the loss. */
export const LEVEL = 1e-7;
/** A margin beyond this adds nothing to the loss. Only an outlier has one so early, and rounding alone can move it. */
const SURE = 30;
const LEAST_RISE = 2;
const MAX_FALL_SHARE = 0.05;

export function driftOf(design: Design, { classes, origin, weights }: Candidate, anchor: Float64Array): Drift {
  const blocks = blocksOf(design, origin, stack([weights, anchor]));
  const { scores } = blocks;
  const [truths, outputs] = [truthsOf(design, classes), scores.length / BLOCK_ROWS / 2];
  // Of two classes, the first has the score 0.
  const scoreOf = (first: number, label: number, i: number) =>
    outputs === 1 ? label * scores[first * BLOCK_ROWS + i]! : scores[(first + label) * BLOCK_ROWS + i]!;
  const drift = { rise: 0, fall: 0 };
  blocks.forEach((first, count) => {
    blocks.score();
    for (let i = 0; i < count; i++) {
      const truth = truths[first + i]!;
      for (let other = 0; other < classes.length; other++) {
        const before = scoreOf(outputs, truth, i) - scoreOf(outputs, other, i);
        const change = scoreOf(0, truth, i) - scoreOf(0, other, i) - before;
        if (before < SURE) drift.rise = Math.max(drift.rise, change);
        drift.fall = Math.max(drift.fall, -change / Math.max(1, before / SURE));
      }
    }
  });
  return drift;
}

export function showsSeparation({ rise, fall }: Drift): boolean {
  return rise >= LEAST_RISE && fall <= MAX_FALL_SHARE * rise;
}

/** A row for each class, with 1 for each feature that is above 0 in one of its rows. Then one for those ever below 0. */
export function presenceOf(design: Design, classes: readonly Label[]): Uint8Array {
  const { rows, dims, values } = design;
  const [truths, presence] = [truthsOf(design, classes), new Uint8Array((classes.length + 1) * dims)];
  const placeOf = (row: number, value: number) => (value < 0 ? classes.length : truths[row]!) * dims;
  if (design.kind === 'sparse') {
    for (let i = 0; i < rows; i++)
      for (let e = design.offsets[i]!; e < design.offsets[i + 1]!; e++)
        if (values[e] !== 0) presence[placeOf(i, values[e]!) + design.indices[e]!] = 1;
    return presence;
  }
  for (let j = 0; j < dims; j++) {
    // A few rows settle most columns.
    for (let i = 0, found = 0; i < rows && found < classes.length && !presence[classes.length * dims + j]; i++) {
      const value = values[i * dims + j]!;
      if (value === 0) continue;
      found += 1 - presence[placeOf(i, value) + j]!;
      presence[placeOf(i, value) + j] = 1;
    }
  }
  return presence;
}

/** The features, such as categories, that are never negative, and that only some of the classes ever have. */
export function oneSidedFeatures(presence: Uint8Array, classCount: number): number[] {
  const dims = presence.length / (classCount + 1);
  const features: number[] = [];
  for (let j = 0; j < dims; j++) {
    let found = 0;
    for (let k = 0; k < classCount; k++) found += presence[k * dims + j]!;
    if (found > 0 && found < classCount && !presence[classCount * dims + j]) features.push(j);
  }
  return features;
}
