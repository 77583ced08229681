// When a sweep is over, and how it has ended.
import { bestOf, tallyOf } from '#store/workflow/read.js';
import type { Search, SweepEnd, Trial } from '#store/workflow/records.js';
import { plural } from '#text';
import type { Ending } from '../manager.js';
import { lossOf, roomOf } from './suggest.js';

/** What ends a sweep that still has trials left, if anything does. */
export function earlyEndOf(search: Search, trials: readonly Trial[]): SweepEnd | undefined {
  const { objective, maxFailedTrials = Infinity } = search;
  const { goal } = objective;
  const best = bestOf(trials, objective);
  if (best && goal !== undefined && lossOf(best.value!, objective) <= lossOf(goal, objective)) return 'goal';
  return tallyOf(trials).failed >= Math.max(1, maxFailedTrials) ? 'maxFailedTrials' : undefined;
}

/** For a sweep that starts no more trials. */
export function endingOf(search: Search, trials: readonly Trial[]): Ending {
  const usedUp = search.algorithm === 'grid' ? 'grid' : 'space';
  const endedBy = earlyEndOf(search, trials) ?? (trials.length === roomOf(search, trials) ? usedUp : 'maxTrials');
  if (endedBy !== 'maxFailedTrials' && bestOf(trials, search.objective)) return { status: 'succeeded', endedBy };
  const failed = trials.filter(({ status }) => status === 'failed');
  const problem =
    endedBy === 'maxFailedTrials'
      ? `${plural(failed.length, 'trial')} failed, and maxFailedTrials is ${search.maxFailedTrials}`
      : 'no trial has succeeded';
  const cause = failed.slice(-1).map(({ number, error }) => `; trial ${number}: ${error}`);
  return { status: 'failed', endedBy, error: { code: 'TRIALS_FAILED', message: [problem, ...cause].join('') } };
}
