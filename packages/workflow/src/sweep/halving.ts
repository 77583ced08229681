// Asynchronous successive halving. It counts reports of the metric, not rounds, so boosted trees of any depth are
// compared after the same number of trees.
import { plural } from '#text';
import type { StoppingRule } from './curve.js';

/** As shares of a whole trial. An earlier rung would only measure who starts fast. */
const RUNGS = [1 / 8, 1 / 4, 1 / 2];
const ONE_IN = 3;
/** No gain goes on for ever: each stride is expected to bring at most this share of the one before. */
const MAX_RATIO = 0.8;

export const stopByHalving: StoppingRule = ({ losses }, rivals) => {
  const reports = losses.length;
  // A trial whose run has been deleted has no reports.
  const lengths = rivals.flatMap((rival) => (rival.status === 'succeeded' && rival.losses.length) || []);
  const whole = lengths.sort((a, b) => a - b)[lengths.length >> 1];
  if (whole === undefined || !RUNGS.some((share) => Math.ceil(share * whole) === reports)) return undefined;
  // A trial that led and then failed must not keep others from finishing.
  const reached = rivals.filter((rival) => rival.status !== 'failed' && rival.losses.length >= reports);
  const own = forecast(losses, reports, whole);
  const rank = 1 + reached.filter((rival) => forecast(rival.losses, reports, whole) < own).length;
  const count = reached.length + 1;
  if (rank <= Math.ceil(count / ONE_IN)) return undefined;
  return `it ranked ${rank} of ${count} after ${plural(reports, 'report')} of the metric, and halving keeps the best third`;
};

/**
 * The loss after `whole` reports, if its gains go on shrinking as they did between the last two quarters of the first
 * `reports`. Ranked by the loss itself, no low learning rate would pass, and a trial that has begun to overfit would.
 */
function forecast(losses: readonly number[], reports: number, whole: number): number {
  const stride = Math.max(1, reports >> 2);
  const [latest = NaN, before = NaN, earliest = NaN] = [0, 1, 2].map((back) => losses[reports - 1 - back * stride]);
  if (Number.isNaN(latest)) return Infinity;
  let gain = before - latest;
  if (!Number.isFinite(gain)) return latest;
  const earlierGain = earliest - before;
  const ratio = gain > 0 && earlierGain > 0 ? Math.min(MAX_RATIO, gain / earlierGain) : MAX_RATIO;
  let loss = latest;
  for (let at = reports + stride; at <= whole; at += stride) loss -= gain *= ratio;
  return loss;
}
