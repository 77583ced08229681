// How the trace's things are named, in the terminal, the page and exports alike.
import { NO_SUBJECT, PHASE_NAMES, Phase, peerSubject } from '#engine/spans.js';
import type { Span } from '#engine/spans.js';
import { isUpdateRow } from './model.js';
import type { Row, TracedMove } from './model.js';

export const formatShare = (share: number): string => `${Math.round(100 * Math.min(1, share))}%`;

export const formatRatio = (ratio: number): string => `${ratio < 9.95 ? ratio.toFixed(1) : Math.round(ratio)}×`;

export function rowName({ evaluator, driver }: Row): string {
  return driver === 0 ? `evaluator ${evaluator}` : `evaluator ${evaluator} of resume ${driver}`;
}

/** Ascending numbers with neighbours joined, such as "0–3" and "7". */
export function rangesOf(indexes: readonly number[]): string[] {
  const runs: [number, number][] = [];
  for (const index of indexes) {
    const last = runs.at(-1);
    if (last?.[1] === index - 1) last[1] = index;
    else runs.push([index, index]);
  }
  return runs.map(([first, last]) => (first === last ? String(first) : `${first}–${last}`));
}

/** Such as "update", "partition 3" or "partitions 0–3, 7". */
export function tasksName(row: Row): string {
  return isUpdateRow(row) ? 'update' : partitionsName(row.tasks as number[]);
}

export function partitionsName(partitions: readonly number[]): string {
  const ranges = rangesOf(partitions);
  if (ranges.length === 0) return 'no partitions';
  return `partition${partitions.length === 1 ? '' : 's'} ${ranges.slice(0, 4).join(', ')}${ranges.length > 4 ? ', …' : ''}`;
}

export function moveName({ partitions, from, to }: TracedMove): string {
  return `${partitionsName(partitions)} from ${rowName(from)} to ${rowName(to)}`;
}

/** Empty for a span of the evaluator as a whole. */
export function subjectName({ subject, count, phase, round }: Span): string {
  if (subject === NO_SUBJECT) return phase === Phase.update && round === 0 ? 'initialize' : '';
  if (subject < 0) return `from evaluator ${peerSubject(subject)}`;
  return count > 1 ? `partitions ${subject}–${subject + count - 1}` : `partition ${subject}`;
}

export function spanName(span: Span): string {
  return [PHASE_NAMES[span.phase], subjectName(span)].filter(Boolean).join(', ');
}
