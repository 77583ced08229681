// Weights have a row for each output: the coefficients, then the score at the columns' means.
import { InputError } from '#api';
import { outputCount } from '#predict/probabilities.js';
import { addScaled, dot, rowsOf } from '../matrix.js';
import { listNames, positionsIn } from '../table/features.js';
import type { Label } from '../table/features.js';
import type { Layout } from '../table/layout.js';
import type { ClassCounts } from '../table/profile.js';
import { savedWeights } from '../table/saved-weights.js';
import type { Settings } from './params.js';

/** Adding one row to every class changes no probability. The rows that sum to zero have the least penalty. */
export function balance(weights: Float64Array, width: number): Float64Array {
  const rows = rowsOf(weights, width);
  if (rows.length === 1) return weights;
  const total = rows.reduce((sum, row) => addScaled(sum, 1, row), new Float64Array(width));
  for (const row of rows) addScaled(row, -1 / rows.length, total);
  return weights;
}

/** The best model that ignores the features. */
export function priorWeights(classes: readonly Label[], counts: ClassCounts, width: number): Float64Array {
  const logs = classes.map((label) => Math.log(counts.get(label)!));
  const scores = classes.length === 2 ? [logs[1]! - logs[0]!] : logs;
  const weights = new Float64Array(scores.length * width);
  scores.forEach((score, k) => (weights[k * width + width - 1] = score));
  return balance(weights, width);
}

export function initialWeights(
  init: NonNullable<Settings['init']>,
  classes: readonly Label[],
  layout: Layout,
  origin: Float64Array,
): Float64Array {
  const width = origin.length + 1;
  const positions = positionsIn(init.classes, classes);
  if (positions.every((position) => position < 0) || init.coefficients.length !== outputCount(init.classes.length)) {
    throw new InputError(
      `--init: the model has the classes ${listNames(init.classes)}, but the data has ${listNames(classes)}`,
    );
  }
  const zeros = () => new Float64Array(width);
  const saved = rowsOf(savedWeights(init, init.coefficients, init.intercept, layout), width);
  const byClass = saved.length === 1 ? [zeros(), saved[0]!] : saved;
  const rows = positions.map((position) => byClass[position] ?? zeros());
  const outputs = rows.length === 2 ? [addScaled(rows[1]!, -1, rows[0]!)] : rows;
  const weights = new Float64Array(outputs.length * width);
  outputs.forEach((row, k) => {
    row[width - 1]! += dot(origin, row);
    weights.set(row, k * width);
  });
  return balance(weights, width);
}

/** Returns the penalty, and adds its derivative to `gradient`. */
export function penalize(weights: Float64Array, width: number, l2: number, gradient?: Float64Array): number {
  return rowsOf(weights, width).reduce((total, row, k) => {
    const coefficients = row.subarray(0, -1);
    if (gradient) addScaled(gradient.subarray(k * width), l2, coefficients);
    return total + (l2 / 2) * dot(coefficients, coefficients);
  }, 0);
}
