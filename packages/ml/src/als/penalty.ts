import type { Settings } from './params.js';
import type { SideName, SideTally } from './sides.js';

/** Neither part ever rises, so neither can make the loss rise. */
export interface Penalty {
  /** The user's, or else one that follows the noise. */
  readonly goal: number;
  /**
   * Above `goal` in the first alternations, and then 0. Under a small penalty, random factors often grow to fit a few
   * ratings and never come back. Under a large one, the strongest directions of the ratings are found first.
   */
  readonly warmUp: number;
}

/** What a penalty adds to the diagonal of the normal equations. */
export interface Ridge {
  /** On a factor, for each rating. */
  readonly l2: number;
  /** On a factor, once. */
  readonly prior: number;
  /** On a bias, once, if the model has biases. */
  readonly biases: Record<SideName, number> | undefined;
}

/**
 * A penalty that grows with the ratings cannot stop factors from fitting two or three of them exactly. Beside biases it
 * counts this many ratings more, so that those with few ratings are left to their biases.
 */
const PRIOR_RATINGS = 20;
/** As a share of the ratings' variance. */
const LEAST_BIAS_VARIANCE = 1e-3;
/** The default penalty, as a share of the noise. On star ratings it comes near the customary 0.1. */
const L2_PER_NOISE = 0.12;
const WARM_UP_DECAY = 0.8;
const MAX_WARM_UPS = 20;

/** How much the true means of a side's members vary, by the one-way analysis of variance. */
export function biasVariance({ counts: { ratings, sums } }: SideTally, mean: number, deviation: number): number {
  let [rows, between] = [0, 0];
  ratings.forEach((count, i) => {
    const excess = sums[i]! - count * mean;
    between += (excess * excess) / count;
    rows += count;
  });
  const variance = deviation * deviation;
  const estimate = rows > ratings.length ? (between - ratings.length * variance) / (rows - ratings.length) : 0;
  return Math.max(estimate, LEAST_BIAS_VARIANCE * variance);
}

/** A bias is shrunk by the noise's variance over that of the biases, which minimises its expected error. */
export function ridgeOf({ goal, warmUp }: Penalty, variances: Record<SideName, number> | undefined): Ridge {
  const l2 = Math.max(goal, warmUp);
  if (!variances) return { l2, prior: 0, biases: undefined };
  const noise = goal / L2_PER_NOISE;
  const shrink = (variance: number) => (variance > 0 ? (noise * noise) / variance : 0);
  return {
    l2,
    prior: PRIOR_RATINGS * goal,
    biases: { users: shrink(variances.users), items: shrink(variances.items) },
  };
}

/** `deviation` is that of the ratings. */
export function firstPenalty(deviation: number, params: Settings): Penalty {
  const goal = params.l2 ?? params.init?.l2 ?? L2_PER_NOISE * deviation;
  return coolDown({ goal, warmUp: params.init ? 0 : Infinity }, deviation, 0, params);
}

export function followNoise(penalty: Penalty, noise: number, { l2 }: Settings): Penalty {
  return { ...penalty, goal: l2 ?? Math.min(penalty.goal, L2_PER_NOISE * noise) };
}

/** The penalty after so many alternations. At least half of those allowed are left for the goal. */
export function coolDown(penalty: Penalty, rmse: number, alternations: number, { rank, maxRounds }: Settings): Penalty {
  // A penalty causes errors of about √rank times itself. Staying below that, it soon falls under a weak factor, which
  // would not grow again once it had shrunk to nothing.
  const warmUp = Math.min(WARM_UP_DECAY * penalty.warmUp, rmse / (2 * Math.sqrt(Math.max(rank, 3))));
  const goesOn = warmUp > penalty.goal && alternations < Math.min(MAX_WARM_UPS, Math.floor(maxRounds / 2));
  return { ...penalty, warmUp: goesOn ? warmUp : 0 };
}
