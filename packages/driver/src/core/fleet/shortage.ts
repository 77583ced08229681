// What to do when a scheduler grants fewer processes than a fleet's runs ask for.
import type { Loss } from '../loss.js';
import type { Process } from './process.js';

/** A launch that has only been queued counts as held up after this long. Slurm also limits jobs by not starting them. */
const LONG_WAIT_MS = 60_000;

export const RECALL: { reason: string; loss: Loss } = {
  reason: 'given to an earlier run, as neither had enough evaluators',
  loss: { withHost: true, reclaimed: true, recalled: true },
};

/** A run's processes, and the fewest with which it can begin an attempt. */
export interface Holder {
  processes: ReadonlyMap<unknown, Process>;
  fewest: number;
}

export function isHeldUp({ phase, delayed, enteredAt }: Process, now: number): boolean {
  return phase === 'starting' && (delayed || now - enteredAt > LONG_WAIT_MS);
}

/** How many of its launches that are held up a run cannot do without. */
export function lackOf({ processes, fewest }: Holder, now: number): number {
  const wanted = [...processes.values()].filter(({ phase }) => phase !== 'returning');
  const coming = wanted.filter((process) => !isHeldUp(process, now));
  return Math.max(0, Math.min(fewest, wanted.length) - coming.length);
}

/**
 * Runs that each hold too few processes would wait for one another forever. These are the processes that the latest of
 * them must give up for the first to go on, or none if all of theirs would not do.
 */
export function toRecall(holders: readonly Holder[], now: number): Process[] {
  const [first, ...later] = holders.filter((holder) => lackOf(holder, now) > 0);
  if (!first) return [];
  const lack = lackOf(first, now);
  const held = later.flatMap(({ processes }) => [...processes.values()]).filter(({ phase }) => phase === 'lent');
  return held.length < lack ? [] : held.slice(-lack);
}
