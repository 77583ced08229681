import { Phase } from '#engine/spans.js';
import { sum } from './busy.js';
import type { Row, Trace } from './model.js';

export interface Bounds {
  /** From the opening of the first attempt to the end of the last span. */
  makespanMs: number;
  /** All work, shared evenly among the evaluators. */
  areaBoundMs: number;
  /** With an evaluator for each partition, and messages that cost nothing: each stage's longest span, and every update. */
  criticalPathBoundMs: number;
}

export function boundsOf({ rows, sums }: Trace): Bounds {
  return {
    makespanMs: sums.lastEnd,
    areaBoundMs: sum(sums.rows.map(sum)) / mostAtOnce(rows),
    criticalPathBoundMs: sums.longestMs + sum(sums.rows.map((phases) => phases[Phase.update]!)),
  };
}

/** A replacement does not add to the number of evaluators. */
function mostAtOnce(rows: Row[]): number {
  const changes = rows.flatMap(({ from, to, fate }) => [
    { at: from, by: 1 },
    { at: fate === 'open' ? Infinity : to, by: -1 },
  ]);
  let [present, most] = [0, 1];
  for (const { by } of changes.sort((a, b) => a.at - b.at || a.by - b.by)) most = Math.max(most, (present += by));
  return most;
}
