import { meanOf } from './laps.js';
import type { Lap } from './laps.js';

/** Moves must save this share of the time of the latest laps. */
export const LEAST_GAIN = 0.15;
/** The saved shares of those laps must add up to this, as 6 laps that save half do. Noise does not reach it. */
const EVIDENCE = 3;
/**
 * The sum that is enough if every lap since the placement began shows a gain. It can be lower, since that test is made
 * from one starting point only, while the other is tried from every lap of a long run.
 */
const FIRST_EVIDENCE = 0.8;

/** What another placement would have saved of some time. It is negative for a loss. */
export interface Gain {
  readonly savedMs: number;
  readonly spentMs: number;
}

export const NO_GAIN: Gain = { savedMs: 0, spentMs: 0 };

export const shareOf = ({ savedMs, spentMs }: Gain): number => (spentMs > 0 ? savedMs / spentMs : 0);

/**
 * The share of time that moves would save, if a placement's laps, the newest first, leave no doubt of it. The gain must
 * show in several laps, which rules out one long pause, and also in their mean, which rules out a slowness that passes
 * from one evaluator to another.
 */
export function provenGain(laps: readonly Lap[], gainIn: (lap: Lap) => Gain): number | undefined {
  const shares = laps.map((lap) => shareOf(gainIn(lap)));
  const isSteady = laps.length > 1 && shares.every((share) => share >= LEAST_GAIN);
  let evidence = 0;
  for (const [i, share] of shares.entries()) {
    const needed = isSteady && i === laps.length - 1 ? FIRST_EVIDENCE : EVIDENCE;
    if ((evidence += share) < needed) continue;
    const gain = shareOf(gainIn(meanOf(laps.slice(0, i + 1))));
    if (gain >= LEAST_GAIN && (i + 1) * gain >= needed) return gain;
  }
  return undefined;
}
