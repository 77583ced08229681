import { blocksOf } from '../blocks/blocks.js';
import { BLOCK_ROWS } from '../blocks/kernel.js';
import { measureClasses, measureNumbers } from '../metrics/index.js';
import type { Measure } from '../metrics/index.js';
import type { Design } from './design.js';
import { positionsIn } from './features.js';
import type { Label } from './features.js';

export interface LinearModel {
  /** Absent for a regression. */
  classes?: readonly Label[] | undefined;
  /** The intercepts in `weights` are the scores at this point. By default, at 0. */
  origin?: Float64Array | undefined;
  /** A row for each output: the coefficients, then the intercept. */
  weights: Float64Array;
}

/** Row after row, a score for each output. */
export function scoresOf(design: Design, { origin, weights }: LinearModel): Float64Array {
  const outputs = weights.length / (design.dims + 1);
  const scores = new Float64Array(design.rows * outputs);
  const blocks = blocksOf(design, origin, weights);
  blocks.forEach((first, count) => {
    blocks.score();
    for (let k = 0; k < outputs; k++)
      for (let i = 0; i < count; i++) scores[(first + i) * outputs + k] = blocks.scores[k * BLOCK_ROWS + i]!;
  });
  return scores;
}

/** Each row's position among a model's classes, or -1. */
export function truthsOf({ classes: own = [], labels }: Design, classes: readonly Label[]): Int32Array {
  const positions = Int32Array.from([-1, ...positionsIn(classes, own)]);
  const truths = new Int32Array(labels!.length);
  for (let i = 0; i < truths.length; i++) truths[i] = positions[labels![i]! + 1]!;
  return truths;
}

/** A brief measure lacks the metrics that need a sort. */
export function measureHeldOut(design: Design | undefined, model: LinearModel, brief = true): Measure | undefined {
  if (!design) return undefined;
  const { classes } = model;
  const { labels, weights } = design;
  const scores = scoresOf(design, model);
  if (!classes) return measureNumbers({ predictions: scores, labels: labels!, weights }, { brief });
  const otherLabels = [
    ...design.classes!.filter((label) => !classes.includes(label)).map(String),
    ...(design.otherLabels ?? []),
  ];
  const outputs = scores.length / design.rows;
  return measureClasses({ scores, outputs, truths: truthsOf(design, classes), weights, otherLabels }, { brief });
}
