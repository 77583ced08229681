import { ExactSum, addParts, totalOf } from './exact-sum.js';
import { mergeSamples, sampleOf } from './points.js';
import type { Sample } from './points.js';
import { meanDistance, mergeRankings, rankingOf } from './ranking.js';
import type { Ranking } from './ranking.js';
import type { Verdict } from './verdict.js';

export interface PredictedNumbers {
  predictions: ArrayLike<number>;
  labels: Float64Array;
  weights?: ArrayLike<number> | undefined;
}

/** The labels' mean is `origin + offset`. In one double, that of labels near 1e12 would lose what R² turns on. */
interface Spread {
  weight: number;
  origin: number;
  offset: number;
  scatter: number;
}

export interface NumberMeasure {
  kind: 'numbers';
  rows: number;
  /** Expansions. */
  loss: number[];
  weight: number[];
  distance: number;
  spread: Spread;
  /** Of the labels, for their distance from a mean that no partition knows. */
  ranking: Ranking | undefined;
  sample: Sample | undefined;
}

export function measureNumbers(predicted: PredictedNumbers, { brief = false } = {}): NumberMeasure {
  const { predictions, labels, weights } = predicted;
  const [loss, total] = [new ExactSum(), new ExactSum()];
  const origin = labels.find((_, row) => weights?.[row] !== 0) ?? 0;
  let [distance, offsets, scatter] = [0, 0, 0];
  for (let row = 0; row < labels.length; row++) {
    const weight = weights ? weights[row]! : 1;
    const error = labels[row]! - predictions[row]!;
    loss.add(weight * error * error);
    total.add(weight);
    distance += weight * Math.abs(error);
    offsets += weight * (labels[row]! - origin);
  }
  const weight = totalOf(total.parts);
  const offset = weight && offsets / weight;
  for (let row = 0; row < labels.length; row++) {
    const deviation = labels[row]! - origin - offset;
    scatter += (weights ? weights[row]! : 1) * deviation * deviation;
  }
  return {
    kind: 'numbers',
    rows: labels.length,
    loss: loss.parts,
    weight: total.parts,
    distance,
    spread: { weight, origin, offset, scatter },
    ranking: brief ? undefined : rankingOf(labels, undefined, weights),
    sample: brief ? undefined : sampleOf(labels, predictions),
  };
}

export function mergeNumberMeasures(left: NumberMeasure, right: NumberMeasure): NumberMeasure {
  return {
    kind: 'numbers',
    rows: left.rows + right.rows,
    loss: addParts(left.loss, right.loss),
    weight: addParts(left.weight, right.weight),
    distance: left.distance + right.distance,
    spread: mergeSpreads(left.spread, right.spread),
    ranking: left.ranking && right.ranking && mergeRankings(left.ranking, right.ranking),
    sample: left.sample && right.sample && mergeSamples(left.sample, right.sample),
  };
}

function mergeSpreads(left: Spread, right: Spread): Spread {
  if (left.weight === 0 || right.weight === 0) return left.weight === 0 ? right : left;
  const weight = left.weight + right.weight;
  const gap = right.origin - left.origin + (right.offset - left.offset);
  const step = (gap * right.weight) / weight;
  const scatter = left.scatter + right.scatter + gap * step * left.weight;
  return { weight, origin: left.origin, offset: left.offset + step, scatter };
}

export function judgeNumbers({ rows, distance, spread, ranking, sample, ...sums }: NumberMeasure): Verdict {
  const [squares, weight] = [totalOf(sums.loss), totalOf(sums.weight)];
  const { scatter } = spread;
  const mean = spread.origin + spread.offset;
  // For constant labels scikit-learn gives 1 to a perfect model, and 0 to any other.
  const r2Of = (missed: number) => (scatter > 0 ? 1 - missed / scatter : Number(missed === 0));
  const baseline = {
    rmse: Math.sqrt(scatter / weight),
    ...(ranking && { mae: meanDistance(ranking, mean) }),
    r2: r2Of(scatter),
  };
  const loss = squares / weight;
  const metrics = { rmse: Math.sqrt(loss), mae: distance / weight, r2: r2Of(squares) };
  return { rows, loss, metrics, baseline: { answer: mean, metrics: baseline }, ...(sample && { sample }) };
}
