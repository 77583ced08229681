import { defined } from '#api/assert.js';
import type { ErrorReport } from '#api/report.js';
import type { EvaluatorId } from '#protocol/ids.js';
import { fibonacciBackoffMs } from '../backoff.js';
import { exhausted } from './causes.js';
import type { Cause } from './causes.js';

interface FailedAttempt {
  attempt: number;
  at: number;
  /** The highest round that the run had finished. */
  round: number;
  causes: Cause[];
  /** An evaluator that dies or halts breaks its peers' links, so these are blamed only if `causes` is empty. */
  links: { cause: Cause; ends: [EvaluatorId, EvaluatorId] }[];
  /** Whether no cause is the job's fault. It then counts against the retries only until the run finishes a new round. */
  excused?: boolean;
  /** Whether it is excused, and a new round has finished since the failure before it. It then costs no retry at all. */
  free?: boolean;
  /** Whether a lost link was reported before any other cause. */
  beganWithLink?: boolean;
}

/** Records failed attempts. It decides whether another may follow, after what delay, and which evaluator is cut off. */
export class Retries {
  private failed: FailedAttempt[] = [];
  /** How many failures in a row came at the same round as the one before. The backoff grows with it. */
  private withoutProgress = 0;
  private lastRound?: number;
  private readonly earlierLinkLosses = new Map<EvaluatorId, number>();

  constructor(
    private readonly maxRetries: number,
    private readonly windowMs: number,
  ) {}

  /** Records that an attempt has failed. Earlier ones whose round the run has passed are forgotten, if excused or old. */
  add(attempt: number, round: number, now: number): void {
    const counts = (old: FailedAttempt): boolean =>
      round <= old.round || (!old.excused && now - old.at <= this.windowMs);
    this.failed = this.failed.filter((old) => !old.free && counts(old));
    this.failed.push({ attempt, at: now, round, causes: [], links: [] });
  }

  /** Whether no other attempt may follow, unless `conclude` finds the latest one free. */
  get spent(): boolean {
    return this.failed.filter(({ free }) => !free).length > this.maxRetries;
  }

  /** Adds a cause to the latest failed attempt. */
  addCause(cause: Cause): void {
    this.failed.at(-1)?.causes.push(cause);
  }

  addLostLink(cause: Cause, ends: [EvaluatorId, EvaluatorId]): void {
    const latest = this.failed.at(-1);
    if (!latest) return;
    latest.beganWithLink ??= latest.causes.length === 0;
    latest.links.push({ cause, ends });
  }

  /** The lost links of the latest failed attempt, if nothing else went wrong in it. */
  get unexplainedLinks(): Cause[] {
    const latest = this.failed.at(-1);
    return latest?.causes.length === 0 ? latest.links.map(({ cause }) => cause) : [];
  }

  /**
   * Picks the evaluator to replace after an attempt in which only links were lost. A lost link does not show which end is
   * at fault, so it is the end that has lost the most, and none at a first loss. In a tie, `spared` is not chosen.
   */
  chooseCutOff(spared: EvaluatorId | undefined): EvaluatorId | undefined {
    const ends = this.latest.links.flatMap((link) => link.ends);
    const repeats = ends.filter((end) => this.earlierLinkLosses.has(end));
    for (const end of ends) this.earlierLinkLosses.set(end, (this.earlierLinkLosses.get(end) ?? 0) + 1);
    const weight = (end: EvaluatorId): number => this.earlierLinkLosses.get(end)! - (end === spared ? 0.5 : 0);
    const [commonest] = repeats.sort((a, b) => weight(b) - weight(a) || b - a);
    // The others keep their counts, so that if the healthy end was picked, the next loss picks the faulty one.
    if (commonest !== undefined) this.earlierLinkLosses.delete(commonest);
    return commonest;
  }

  /** Ends the latest failed attempt, and returns how long to wait before the next. */
  conclude(round: number): number {
    const { latest } = this;
    latest.round = round;
    // A lost link that came first is the real cause, and is not excused, unless a pre-emption follows: a peer may report
    // the link before the scheduler reports the pre-emption. An evaluator that is slow to stop cannot have broken it.
    const explained = latest.causes.some(({ reclaimed }) => reclaimed || !latest.beganWithLink);
    latest.excused = explained && latest.causes.every(({ excused }) => excused);
    latest.free = latest.excused && round !== this.lastRound;
    // Only the links are left to blame. A loss that comes later, as while the run closes, must not take their place.
    latest.causes.push(...this.unexplainedLinks);
    this.withoutProgress = round === this.lastRound ? this.withoutProgress + 1 : 0;
    this.lastRound = round;
    return fibonacciBackoffMs(this.withoutProgress);
  }

  private get latest(): FailedAttempt {
    return defined(this.failed.at(-1), 'an attempt to have failed');
  }

  report(forMemory: boolean): ErrorReport {
    return exhausted(this.failed, forMemory);
  }
}
