import type { Table } from '#data';
import { blocksOf } from '../blocks/blocks.js';
import { BLOCK_ROWS } from '../blocks/kernel.js';
import { positionsIn } from '../table/features.js';
import type { Label } from '../table/features.js';
import { sigmoid } from './sigmoid.js';

export interface Candidate {
  classes: readonly Label[];
  /** The intercepts in `weights` are the scores at this point. By default, at 0. */
  origin?: Float64Array | undefined;
  weights: Float64Array;
}

export interface Fit {
  rows: number;
  /** The rows of a class that the candidate has. Only they add to the rest. */
  known: number;
  correct: number;
  loss: number;
  /** For each output, the sum of p (1 - p). */
  curvature: Float64Array;
  gradient: Float64Array | undefined;
}

/** `rowCurvature` receives each row's sum of p (1 - p). */
export function measure(table: Table, candidate: Candidate, withGradient: boolean, rowCurvature?: Float64Array): Fit {
  const blocks = blocksOf(table, candidate.origin, candidate.weights);
  const outputs = blocks.scores.length / BLOCK_ROWS;
  const curvature = new Float64Array(outputs);
  const fit: Fit = { rows: table.rows, known: 0, correct: 0, loss: 0, curvature, gradient: undefined };
  const positions = Int32Array.from([-1, ...positionsIn(candidate.classes, table.schema.label!.classes!)]);
  const [truths, bends] = [new Int32Array(BLOCK_ROWS), new Float64Array(BLOCK_ROWS)];
  const labels = table.labels!;
  const link = outputs === 1 ? sigmoid : softmax;
  blocks.forEach((first, count) => {
    for (let i = 0; i < count; i++) truths[i] = positions[labels[first + i]! + 1]!;
    blocks.score();
    link(blocks.scores, truths, count, bends, fit);
    for (let i = 0; rowCurvature && i < count; i++) rowCurvature[first + i] = bends[i]!;
    if (withGradient) blocks.accumulate();
  });
  if (withGradient) fit.gradient = blocks.sums();
  return fit;
}

/** As `sigmoid`, for three or more classes. */
function softmax(scores: Float64Array, truths: Int32Array, count: number, bends: Float64Array, fit: Fit): void {
  const { curvature } = fit;
  let loss = 0;
  for (let i = 0; i < count; i++) {
    if (truths[i]! < 0) continue;
    const truth = truths[i]! * BLOCK_ROWS + i;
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
      scores[at] = at === truth ? -rest : p;
      curvature[k]! += p * rest;
      bends[i]! += p * rest;
    }
    loss += top - own + Math.log1p(others);
    fit.known++;
    fit.correct += Number(best === truth);
  }
  fit.loss += loss;
}

/** Each class's probability, from one row's scores. */
export function probabilities(scores: readonly number[]): number[] {
  const all = scores.length === 1 ? [0, scores[0]!] : scores;
  const top = Math.max(...all);
  const odds = all.map((score) => Math.exp(score - top));
  const total = odds.reduce((a, b) => a + b);
  return odds.map((share) => share / total);
}
