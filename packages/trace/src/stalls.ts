// Partitions that are slow in only a few rounds, or hang in one. Their typical time does not show it.
import { Phase } from '#engine/spans.js';
import { formatDuration } from '#text';
import type { Trace, TracedSpan } from './model.js';
import { median } from './quantiles.js';

export interface Stall {
  partition: number;
  /** Its time beyond what all its maps would take at its typical time. */
  excessMs: number;
  /** A map of it that has not ended, or never did. */
  unfinished?: TracedSpan;
}

/** Less than this may be a pause of the machine's, or the first round's compiling. */
const LEAST_MS = 500;

/** The costliest first. It is empty if the stalls are spread over many partitions. */
export function findStalls({ rows, sums }: Trace): Stall[] {
  const stalls = new Map<number, Stall>();
  sums.partitions.forEach((times, partition) => {
    if (times)
      stalls.set(partition, { partition, excessMs: times.totalMs - times.count * Math.exp(times.logMs / times.count) });
  });
  const usualMs = median(sums.partitions.flatMap((times) => (times ? times.totalMs / times.count : []))) || 0;
  for (const { spans } of rows) {
    const last = spans.at(-1);
    if (last?.count !== 0 || last.phase !== Phase.map || last.subject < 0) continue;
    const { count = 0, totalMs = 0 } = sums.partitions[last.subject] ?? {};
    const overdueMs = Math.max(0, last.duration - Math.max(usualMs, count && totalMs / count));
    const { excessMs = 0, unfinished } = stalls.get(last.subject) ?? {};
    const longer = overdueMs >= LEAST_MS && last.duration > (unfinished?.duration ?? 0);
    stalls.set(last.subject, {
      partition: last.subject,
      excessMs: excessMs + overdueMs,
      unfinished: longer ? last : unfinished,
    });
  }
  const all = [...stalls.values()].sort((a, b) => b.excessMs - a.excessMs);
  const worst = all.filter(({ excessMs }) => excessMs >= Math.max(LEAST_MS, all[0]!.excessMs / 2));
  return worst.length <= Math.max(1, all.length / 4) ? worst : [];
}

/** Such as "partition 5 has spent 12 s in round 3 without finishing". */
export function describeStall({ rows }: Trace, { partition, excessMs, unfinished }: Stall): string {
  if (unfinished) {
    return `partition ${partition} has spent ${formatDuration(unfinished.duration)} in round ${unfinished.round} without finishing`;
  }
  // Quick maps of neighbouring partitions share one span, which has the first of them as its subject.
  const isOwn = ({ phase, subject, count }: TracedSpan): boolean =>
    phase === Phase.map && subject <= partition && partition < subject + Math.max(1, count);
  const maps = rows.flatMap(({ spans }) => spans.filter(isOwn));
  const longest = maps.reduce((a, b) => (b.duration > a.duration ? b : a), { duration: 0, round: 0 } as TracedSpan);
  const rounds = maps.filter(({ duration }) => duration >= longest.duration / 2).length;
  // The long maps of an early round may have been folded into totals.
  const cost = `which costs ${formatDuration(excessMs)}`;
  if (rounds * longest.duration < excessMs / 2 || rounds > maps.length / 2)
    return `partition ${partition} stalls at times, ${cost}`;
  return rounds === 1
    ? `partition ${partition} stalled for ${formatDuration(longest.duration)} in round ${longest.round}`
    : `partition ${partition} stalls for up to ${formatDuration(longest.duration)} in ${rounds} rounds, ${cost}`;
}
