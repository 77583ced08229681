import type { Settings } from './params.js';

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

/** The default penalty, as a share of the noise. On star ratings it comes near the customary 0.1. */
const L2_PER_NOISE = 0.12;
const WARM_UP_DECAY = 0.8;
const MAX_WARM_UPS = 20;

export function l2Of({ goal, warmUp }: Penalty): number {
  return Math.max(goal, warmUp);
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
