import { blocksOf, copyBlock } from '../blocks/blocks.js';
import { BLOCK_ROWS } from '../blocks/kernel.js';
import type { Design } from '../table/design.js';
import type { Label } from '../table/features.js';
import { positionsIn } from '../table/features.js';
import type { LinearModel } from '../table/held-out.js';
import type { Fit } from './fit.js';
import { sigmoid } from './sigmoid.js';

export type Candidate = LinearModel & { classes: readonly Label[] };

/** `rowBends` receives each row's weighted sum of p (1 - p). */
export function measure(design: Design, candidate: Candidate, withGradient: boolean, rowBends?: Float64Array): Fit {
  const blocks = blocksOf(design, candidate.origin, candidate.weights);
  const outputs = blocks.scores.length / BLOCK_ROWS;
  const fit: Fit = { known: 0, correct: 0, loss: 0, curvature: new Float64Array(outputs), gradient: undefined };
  const positions = Int32Array.from(positionsIn(candidate.classes, design.classes!));
  const [truths, bends] = [new Int32Array(BLOCK_ROWS), new Float64Array(BLOCK_ROWS)];
  const labels = design.labels!;
  const link = outputs === 1 ? sigmoid : softmax;
  blocks.forEach((first, count) => {
    findTruths(labels, positions, first, count, truths);
    blocks.score();
    link(blocks.scores, truths, count, bends, fit, design.weights?.subarray(first, first + count));
    if (rowBends) copyBlock(bends, rowBends, first, count);
    if (withGradient) blocks.accumulate();
  });
  if (withGradient) fit.gradient = blocks.sums();
  return fit;
}

function findTruths(labels: Float64Array, positions: Int32Array, first: number, count: number, truths: Int32Array) {
  for (let i = 0; i < count; i++) truths[i] = positions[labels[first + i]! | 0]!;
}

/** As `sigmoid`, for three or more classes. */
function softmax(
  scores: Float64Array,
  truths: Int32Array,
  count: number,
  bends: Float64Array,
  fit: Fit,
  weights?: Float64Array,
): void {
  const { curvature } = fit;
  let loss = 0;
  for (let i = 0; i < count; i++) {
    if (truths[i]! < 0) continue;
    const truth = truths[i]! * BLOCK_ROWS + i;
    const weight = weights ? weights[i]! : 1;
    let best = i;
    for (let at = i; at < scores.length; at += BLOCK_ROWS) if (scores[at]! > scores[best]!) best = at;
    const [top, own] = [scores[best]!, scores[truth]!];
    let others = 0;
    for (let at = i; at < scores.length; at += BLOCK_ROWS) {
      if (at === best) scores[at] = 1;
      else others += scores[at] = Math.exp(scores[at]! - top);
    }
    bends[i] = 0;
    for (let at = i, k = 0; at < scores.length; at += BLOCK_ROWS, k++) {
      const p = scores[at]! / (1 + others);
      const rest = at === best ? others / (1 + others) : 1 - p;
      scores[at] = weight * (at === truth ? -rest : p);
      curvature[k]! += weight * p * rest;
      bends[i]! += weight * p * rest;
    }
    loss += weight * (top - own + Math.log1p(others));
    fit.known++;
    fit.correct += Number(best === truth);
  }
  fit.loss += loss;
}
