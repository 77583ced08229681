// Least squares from an R factor, and its iterative refinement. Weights end in the intercept.
import type { Logger } from '#api';
import { addScaled, dot } from '../matrix.js';
import type { Layout } from '../table/layout.js';
import type { Moments } from '../table/moments.js';
import { chooseBasis, solve, solveTransposed } from './basis.js';
import type { Basis } from './basis.js';
import { nameCollinear } from './collinear.js';
import type { Settings } from './params.js';

export interface Refinement {
  /** Where the factor's columns are centred. */
  origin: Float64Array;
  /** For each column of the factor, the length of its error. */
  noise: Float64Array;
  basis?: Basis;
  /** The size of the last refinement. */
  lastChange: number;
}

/** A value is as exact as 15 printed digits, and the factor adds its own rounding to what centring leaves. */
const VALUE_NOISE = 1e-14;
const FACTOR_NOISE = 1e-13;

export function startRefinement(
  { weight, means, scatter }: Moments,
  origin: Float64Array,
  params: Settings,
): Refinement {
  const noise = new Float64Array(means.length + 1);
  means.forEach((mean, j) => {
    const length = Math.sqrt(scatter[j]! + weight * mean * mean);
    noise[j + 1] = VALUE_NOISE * length + FACTOR_NOISE * (params.intercept ? Math.sqrt(scatter[j]!) : length);
  });
  return { origin, noise, lastChange: Infinity };
}

/** Moves `weights` to the least-squares solution. The factor includes the penalty. */
export function solveFactor(
  state: Refinement,
  factor: Float64Array,
  weights: Float64Array,
  { params, logger, layout }: { params: Settings; logger: Logger; layout: () => Layout },
): void {
  const { basis, dependences, target } = chooseBasis(factor, params.intercept ? 0 : 1, state.noise);
  state.basis = basis;
  nameCollinear(dependences, basis, layout(), logger);
  const step = solve(basis, target);
  // A saved model may have put weight on a column that is left out. The basis takes it over.
  for (const { column, shares } of dependences) {
    addScaled(step, weights[column - 1]!, shares);
    weights[weights.length - 1]! += weights[column - 1]! * state.origin[column - 1]!;
    weights[column - 1] = 0;
  }
  move(weights, step, state);
}

/** Corrects the error that rounding left, from residuals that are more exact than the factor. True once it has converged. */
export function refine(state: Refinement, products: Float64Array, weights: Float64Array, params: Settings): boolean {
  const { origin } = state;
  const basis = state.basis!;
  const product = (j: number) => products[j]! + products[weights.length + j]!;
  const total = product(origin.length);
  const slopes = Float64Array.from(basis.columns, (column) =>
    column === 0 ? total : product(column - 1) - origin[column - 1]! * total - params.l2 * weights[column - 1]!,
  );
  const step = solve(basis, solveTransposed(basis, slopes));

  let [change, size] = [0, 0];
  basis.columns.forEach((column, i) => {
    if (column === 0) return;
    const length = Math.sqrt(dot(basis.triangle[i]!, basis.triangle[i]!));
    change = Math.max(change, Math.abs(step[i]!) * length);
    size = Math.max(size, Math.abs(weights[column - 1]!) * length);
  });
  // A change that no longer shrinks is rounding.
  const stuck = change > state.lastChange / 2;
  if (!stuck) move(weights, step, state);
  state.lastChange = change;
  return stuck || change <= params.tol * size;
}

/** `step` is in the basis, whose columns are centred. */
function move(weights: Float64Array, step: Float64Array, { basis, origin }: Refinement): void {
  let shift = 0;
  basis!.columns.forEach((column, i) => {
    if (column > 0) weights[column - 1]! += step[i]!;
    shift += column > 0 ? -origin[column - 1]! * step[i]! : step[i]!;
  });
  weights[origin.length]! += shift;
}
