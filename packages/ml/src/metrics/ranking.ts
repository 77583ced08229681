import { fallingOrder } from './order.js';

/**
 * Distinct values from the largest down, and the weight of the positive and of the negative rows at each. Past
 * `MAX_EXACT` of them, neighbours are joined by rank, not by distance, so crowded values are told apart as well as any.
 */
export interface Ranking {
  values: Float64Array;
  positives: Float64Array;
  negatives: Float64Array;
}

const MAX_EXACT = 131_072;
/** The most of either class that a joined level holds. The AUC is off by at most half of it for each joining. */
const CLASS_SHARE = 1 / 32_768;
/** The most that it holds of all the weight above it, since precision at the top turns on a few rows. */
const TOP_SHARE = 1 / 4096;

class Levels {
  private readonly all: Ranking;
  length = 0;

  constructor(room: number) {
    this.all = { values: new Float64Array(room), positives: new Float64Array(room), negatives: new Float64Array(room) };
  }

  /** Values must come in falling order. */
  add(value: number, positive: number, negative: number): void {
    const { values, positives, negatives } = this.all;
    if (this.length === 0 || values[this.length - 1] !== value) values[this.length++] = value;
    positives[this.length - 1]! += positive;
    negatives[this.length - 1]! += negative;
  }

  finish(): Ranking {
    if (this.length > MAX_EXACT) this.join();
    const { values, positives, negatives } = this.all;
    const used = (array: Float64Array) => array.slice(0, this.length);
    return { values: used(values), positives: used(positives), negatives: used(negatives) };
  }

  /** A joined level lies at the mean of its values. */
  private join(): void {
    const { values, positives, negatives } = this.all;
    const [mostPositive, mostNegative] = [totalOf(positives) * CLASS_SHARE, totalOf(negatives) * CLASS_SHARE];
    let [last, above] = [0, 0];
    for (let i = 1; i < this.length; i++) {
      const [positive, negative] = [positives[last]! + positives[i]!, negatives[last]! + negatives[i]!];
      if (positive <= mostPositive && negative <= mostNegative && positive + negative <= above * TOP_SHARE) {
        values[last]! += ((values[i]! - values[last]!) * (positives[i]! + negatives[i]!)) / (positive + negative);
        positives[last] = positive;
        negatives[last] = negative;
      } else {
        above += positives[last]! + negatives[last]!;
        values[++last] = values[i]!;
        positives[last] = positives[i]!;
        negatives[last] = negatives[i]!;
      }
    }
    this.length = last + 1;
  }
}

function totalOf(weights: Float64Array): number {
  let total = 0;
  for (let i = 0; i < weights.length; i++) total += weights[i]!;
  return total;
}

/** A row is positive if its truth is 1. With no `truths`, all are. */
export function rankingOf(values: Float64Array, truths?: ArrayLike<number>, weights?: ArrayLike<number>): Ranking {
  const levels = new Levels(values.length);
  const order = fallingOrder(values);
  for (let i = 0; i < order.length; i++) {
    const row = order[i]!;
    const [truth, weight] = [truths ? truths[row]! : 1, weights ? weights[row]! : 1];
    if (weight > 0 && truth >= 0) levels.add(values[row]!, truth * weight, (1 - truth) * weight);
  }
  return levels.finish();
}

export function mergeRankings(left: Ranking, right: Ranking): Ranking {
  const [lefts, rights] = [left.values.length, right.values.length];
  const levels = new Levels(lefts + rights);
  for (let l = 0, r = 0; l < lefts || r < rights;) {
    const isLeft = r === rights || (l < lefts && left.values[l]! >= right.values[r]!);
    const { values, positives, negatives } = isLeft ? left : right;
    const at = isLeft ? l++ : r++;
    levels.add(values[at]!, positives[at]!, negatives[at]!);
  }
  return levels.finish();
}

/** The areas under the ROC curve and the precision-recall steps. With rows of one class only, there are none. */
export function areasOf({ positives, negatives }: Ranking): { auc: number; averagePrecision: number } | undefined {
  let [found, mistaken, pairs, precisions] = [0, 0, 0, 0];
  for (let i = 0; i < positives.length; i++) {
    pairs += negatives[i]! * (found + positives[i]! / 2);
    found += positives[i]!;
    mistaken += negatives[i]!;
    precisions += positives[i]! * (found / (found + mistaken));
  }
  if (found === 0 || mistaken === 0) return undefined;
  return { auc: pairs / (found * mistaken), averagePrecision: precisions / found };
}

/** For a ranking whose rows are all positive. */
export function meanDistance({ values, positives }: Ranking, center: number): number {
  return values.reduce((total, value, i) => total + positives[i]! * Math.abs(value - center), 0) / totalOf(positives);
}
