import type { StoppingRule } from './curve.js';

const MIN_FINISHED = 3;
const GRACE_ROUNDS = 3;

export const stopByMedian: StoppingRule = ({ last, bestLoss }, rivals) => {
  if (!last || last.round <= GRACE_ROUNDS) return undefined;
  const finished = rivals.filter(({ status }) => status === 'succeeded');
  const averages = finished.flatMap((curve) => curve.averageAt(last.round) ?? []).sort((a, b) => a - b);
  if (averages.length < MIN_FINISHED) return undefined;
  const middle = (averages[(averages.length - 1) >> 1]! + averages[averages.length >> 1]!) / 2;
  // A sum of equal values is rounded, which must not make a trial worse than its twins.
  const isWorse = bestLoss > middle + Math.abs(middle) * 1e-12;
  return isWorse ? `its best value was worse than the median of ${averages.length} finished trials` : undefined;
};
