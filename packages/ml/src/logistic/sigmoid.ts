import { BLOCK_ROWS } from '../blocks/kernel.js';
import { base64 } from '../sigmoid.generated.js';
import { createMemory, defineKernel } from '../webassembly.js';
import type { Fit } from './fit.js';

interface Kernel {
  sigmoid(count: number, scores: number, signs: number, bends: number, sums: number): void;
}

function createWorkspace() {
  const memory = createMemory(4 * BLOCK_ROWS * 8);
  const array = (i: number) => new Float64Array(memory.buffer, i * BLOCK_ROWS * 8, BLOCK_ROWS);
  return {
    kernel: defineKernel<Kernel>(base64)(memory),
    scores: array(0),
    signs: array(1),
    bends: array(2),
    sums: array(3),
  };
}

let workspace: ReturnType<typeof createWorkspace> | undefined;

/** Turns a block's scores into the loss's derivatives. Without weights, one logarithm serves the whole block. */
export function sigmoid(
  scores: Float64Array,
  truths: Int32Array,
  count: number,
  bends: Float64Array,
  fit: Fit,
  weights?: Float64Array,
): void {
  const own = (workspace ??= createWorkspace());
  const { signs, sums } = own;
  own.scores.set(scores);
  findSigns(truths, count, signs);
  own.kernel.sigmoid(BLOCK_ROWS, 0, BLOCK_ROWS * 8, 2 * BLOCK_ROWS * 8, 3 * BLOCK_ROWS * 8);
  fit.known += sums[3]!;
  fit.correct += sums[4]!;
  if (!weights) {
    scores.set(own.scores);
    bends.set(own.bends);
    fit.loss += sums[0]! + Math.log(sums[1]!);
    fit.curvature[0]! += sums[2]!;
    return;
  }
  let [loss, curvature] = [0, 0];
  for (let i = 0; i < count; i++) {
    const [margin, miss] = [signs[i]! * scores[i]!, Math.abs(own.scores[i]!)];
    // The lesser of the two probabilities is the more exact.
    loss += weights[i]! * (margin < 0 ? -margin - Math.log1p(-own.bends[i]! / miss) : -Math.log1p(-miss));
    scores[i] = weights[i]! * own.scores[i]!;
    curvature += bends[i] = weights[i]! * own.bends[i]!;
  }
  fit.loss += loss;
  fit.curvature[0]! += curvature;
}

function findSigns(truths: Int32Array, count: number, signs: Float64Array): void {
  for (let i = 0; i < count; i++) signs[i] = truths[i]! < 0 ? 0 : 2 * truths[i]! - 1;
  if (count < signs.length) signs.fill(0, count);
}
