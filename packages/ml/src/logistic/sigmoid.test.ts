import { expect, test } from 'vitest';
import { sigmoid } from '#ml/logistic/sigmoid.js';

test("the kernel agrees with Math's functions, however sure a score is", () => {
  for (let score = -590; score < 590; score += Math.abs(score) < 20 ? 0.037 : 7.3) {
    const [scores, bends] = [new Float64Array(64).fill(score), new Float64Array(64)];
    const fit = { loss: 0, curvature: new Float64Array(1), known: 0, correct: 0 };
    // The first row is of the second class, the next of an unknown one, and the rest lie beyond the table's end.
    sigmoid(scores, Int32Array.of(1, -1, 0), 2, bends, fit);
    const [right, wrong] = [1 / (1 + Math.exp(-score)), 1 / (1 + Math.exp(score))];
    expect(-scores[0] / wrong).toBeCloseTo(1, 14);
    expect(fit.curvature[0] / (right * wrong)).toBeCloseTo(1, 14);
    expect(fit.loss / Math.log1p(Math.exp(-score))).toBeCloseTo(1, 12);
    expect([fit.known, fit.correct, scores.slice(1).some(Boolean)]).toEqual([1, Number(score > 0), false]);
  }
});
