import type { Table } from '#data';
import { DenseBlocks } from '../blocks/dense.js';
import { BLOCK_ROWS } from '../blocks/kernel.js';
import { Panel } from '../blocks/panel.js';
import { dot, rowsOf } from '../matrix.js';
import { copyRow } from '../table/dense.js';
import { probabilities } from './log-loss.js';

/** Asks for the Hessian of the log-loss, estimated from about `share` of the rows. */
export interface Sampling {
  share: number;
  /** One over each feature's variance, or 0 where it has none. */
  precisions: Float64Array;
}

/** Each row's squared length in standard units. It is large for an outlier, or a row with a rare feature. */
export function leverages(table: Table, origin: Float64Array, precisions: Float64Array): Float32Array {
  const lengths = new Float32Array(table.rows);
  if (table.kind === 'dense') {
    const blocks = new DenseBlocks(table, origin, 1, Float64Array.from([...precisions, 1]));
    blocks.forEach((first, count) => {
      blocks.square();
      blocks.score();
      for (let i = 0; i < count; i++) lengths[first + i] = blocks.scores[i]!;
    });
    return lengths;
  }
  const { offsets, indices, values } = table;
  const ofZeros = dot(
    origin,
    origin.map((mean, j) => mean * precisions[j]!),
  );
  return lengths.map((_, i) => {
    let length = ofZeros;
    for (let e = offsets[i]!; e < offsets[i + 1]!; e++) {
      length += values[e]! * (values[e]! - 2 * origin[indices[e]!]!) * precisions[indices[e]!]!;
    }
    return 1 + Math.max(0, length);
  });
}

/**
 * For each pair of outputs k >= l, the lower triangle of their square of the Hessian. Rows are picked at even steps
 * along the sum of their `importance`, so the few that carry most of the curvature are never missed.
 */
export function sampleHessian(
  table: Table,
  { origin, weights }: { origin: Float64Array; weights: Float64Array },
  share: number,
  importance: Float64Array,
): Float64Array {
  const width = origin.length + 1;
  const outputs = rowsOf(weights, width);
  const panel = new Panel(width, (outputs.length * (outputs.length + 1)) / 2);
  const row = new Float64Array(width).fill(1);
  const picked: { weight: number; p: number[] }[] = [];
  const flush = () => {
    for (let k = 0, pair = 0; k < outputs.length; k++) {
      for (let l = 0; l <= k; l++) {
        panel.factors.fill(0);
        picked.forEach(({ weight, p }, i) => (panel.factors[i] = weight * p[k]! * (Number(k === l) - p[l]!)));
        panel.addProducts(pair++);
      }
    }
    picked.length = 0;
  };

  for (const [i, weight] of pickRows(importance, share)) {
    copyRow(table, i, row);
    for (let j = 0; j < origin.length; j++) row[j]! -= origin[j]!;
    panel.setRow(picked.length, row);
    // With one output either class will do, and the less likely one's probability is the more exact.
    const p = probabilities(outputs.map((output) => dot(row, output)));
    picked.push({ weight, p: outputs.length === 1 ? [Math.min(...p)] : p });
    if (picked.length === BLOCK_ROWS) flush();
  }
  flush();
  return panel.matrices.slice();
}

/** Each picked row, and how many rows it stands for. */
function pickRows(importance: Float64Array, share: number): [number, number][] {
  let total = 0;
  for (let i = 0; i < importance.length; i++) total += importance[i]!;
  const step = share >= 1 ? 0 : total / (share * importance.length);
  const picks: [number, number][] = [];
  for (let i = 0, credit = step / 2; i < importance.length; i++) {
    const own = importance[i]!;
    if (own === 0) continue;
    if (own >= step) picks.push([i, 1]);
    else if ((credit += own) >= step) {
      credit -= step;
      picks.push([i, step / own]);
    }
  }
  return picks;
}
