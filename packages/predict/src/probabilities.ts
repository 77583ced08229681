import { exp } from './exp.js';

/** From `outputs` raw scores a row to a probability for each class. A lone score is the log-odds of the second class. */
export function probabilitiesOf(scores: Float64Array, outputs: number): Float64Array {
  const width = Math.max(2, outputs);
  const shares = new Float64Array((scores.length / outputs) * width);
  if (outputs === 1) for (let i = 0; i < scores.length; i++) shares[2 * i + 1] = scores[i]!;
  else shares.set(scores);
  for (let start = 0; start < shares.length; start += width) {
    const top = shares[start + bestOf(shares, start, width, 1)]!;
    let total = 0;
    for (let at = start; at < start + width; at++) {
      total += shares[at] = shares[at] === top ? 1 : exp(shares[at]! - top);
    }
    for (let at = start; at < start + width; at++) shares[at]! /= total;
  }
  return shares;
}

/** The position of the first largest among `count` values, or with `sign` -1 of the first smallest. */
export function bestOf(values: Float64Array, start: number, count: number, sign: 1 | -1): number {
  let best = 0;
  for (let k = 1; k < count; k++) if (sign * values[start + k]! > sign * values[start + best]!) best = k;
  return best;
}

/** How many raw scores a row gets. */
export function outputCount(classCount: number): number {
  return classCount === 2 ? 1 : classCount;
}
