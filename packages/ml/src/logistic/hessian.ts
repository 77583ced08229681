import { probabilitiesOf } from '#predict/probabilities.js';
import { cholesky } from '../curvature/cholesky.js';
import { triangleSize } from '../curvature/gram.js';
import { sampleCurvature } from '../curvature/sample.js';
import type { Curvature, Probe } from '../curvature/sample.js';
import { dot, rowsOf } from '../matrix.js';
import { dotRow } from '../table/design.js';
import type { Design } from '../table/design.js';
import type { Fit } from './fit.js';
import { hasWholeHessian } from './size.js';

/** Keeps the matrix definite where the loss is flat: along collinear columns, or when all classes move as one. */
export const DAMPING = 1e-11;
const LEAST_CURVATURE = 1e-9;

/** The whole Hessian has a matrix for each pair of outputs k >= l. A larger model gets one for all its outputs. */
export function sampleHessian(
  design: Design,
  { origin, weights }: { origin: Float64Array; weights: Float64Array },
  probe: Probe,
  bends: Float64Array,
): Curvature {
  const outputs = rowsOf(weights, design.dims + 1);
  if (outputs.length === 1 || !hasWholeHessian(weights.length)) return sampleCurvature(design, origin, probe, bends);
  const intercepts = Float64Array.from(outputs, (output) => output.at(-1)! - dot(origin, output));
  const factors = new Float64Array(triangleSize(outputs.length));
  const factorsOf = (row: number, count: number) => {
    const scores = intercepts.map((intercept, k) => intercept + dotRow(design, row, outputs[k]!));
    const [p, weight] = [probabilitiesOf(scores, outputs.length), count * (design.weights?.[row] ?? 1)];
    // Where p is close to 1, 1 - p is far less exact than the sum of the others.
    factors.fill(0);
    for (let k = 0; k < p.length; k++) {
      for (let l = 0; l < k; l++) {
        const product = weight * p[k]! * p[l]!;
        factors[triangleSize(k) + l] = -product;
        factors[triangleSize(k) + k]! += product;
        factors[triangleSize(l) + l]! += product;
      }
    }
    return factors;
  };
  return sampleCurvature(design, origin, probe, bends, { matrices: factors.length, factorsOf });
}

/** The Cholesky factor of the whole Hessian, with the penalty added. */
export function factorHessian({ products }: Curvature, fit: Fit, variances: Float64Array, l2: number): Float64Array {
  const width = variances.length + 1;
  const size = triangleSize(width);
  const entry = (a: number, b: number) => {
    const [k, l, i, j] = [Math.floor(a / width), Math.floor(b / width), a % width, b % width];
    const sum = products[(triangleSize(k) + l) * size + triangleSize(Math.max(i, j)) + Math.min(i, j)]!;
    if (a !== b) return sum;
    const floor = LEAST_CURVATURE * Math.max(fit.curvature[k]!, LEAST_CURVATURE * fit.loss) * (variances[i] ?? 1);
    return Math.max(sum, floor) + (i === width - 1 ? 0 : l2);
  };
  return cholesky(fit.curvature.length * width, entry, DAMPING);
}
