// Asynchronous successive halving. It counts reports of the metric, not rounds, so boosted trees of any depth are
// compared after the same number of trees.
import { plural } from '#text';
import type { StoppingRule } from './curve.js';

/** As shares of a whole trial. An earlier rung would only measure who starts fast. */
const RUNGS = [1 / 8, 1 / 4, 1 / 2];
const ONE_IN = 3;
/** The share of its recent gain that a trial is expected to make again. Without it, no low learning rate would pass. */
const MOMENTUM = 0.5;

export const stopByHalving: StoppingRule = ({ losses }, rivals) => {
  const reports = losses.length;
  // A trial whose run has been deleted has no reports.
  const lengths = rivals.flatMap((rival) => (rival.status === 'succeeded' && rival.losses.length) || []);
  const whole = lengths.sort((a, b) => a - b)[lengths.length >> 1];
  if (whole === undefined || !RUNGS.some((share) => Math.ceil(share * whole) === reports)) return undefined;
  // A trial that led and then failed must not keep others from finishing.
  const reached = rivals.filter((rival) => rival.status !== 'failed' && rival.losses.length >= reports);
  const own = outlookOf(losses, reports);
  const rank = 1 + reached.filter((rival) => outlookOf(rival.losses, reports) < own).length;
  const count = reached.length + 1;
  if (rank <= Math.ceil(count / ONE_IN)) return undefined;
  return `it ranked ${rank} of ${count} after ${plural(reports, 'report')} of the metric, and halving keeps the best third`;
};

function outlookOf(losses: readonly number[], reports: number): number {
  const [earlier = NaN, latest = NaN] = [losses[Math.ceil(reports / 2) - 1], losses[reports - 1]];
  if (Number.isNaN(latest)) return Infinity;
  return Number.isFinite(earlier - latest) ? latest - MOMENTUM * (earlier - latest) : latest;
}
