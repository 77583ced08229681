import { defined } from '#api/assert.js';
import type { ErrorReport } from '#api/report.js';
import type { EvaluatorId } from '#protocol/ids.js';
import { exhausted } from './causes.js';
import type { Cause } from './causes.js';

const BACKOFF_UNIT_MS = 100;
const BACKOFF_CAP_MS = 10_000;

/** 0, 1, 1, 2, 3, 5… units, up to the cap. */
export function fibonacciBackoffMs(retries: number, unitMs = BACKOFF_UNIT_MS, capMs = BACKOFF_CAP_MS): number {
  let [delay, following] = [0, unitMs];
  for (let i = 0; i < retries && delay < capMs; i++) [delay, following] = [following, delay + following];
  return Math.min(delay, capMs);
}

interface FailedAttempt {
  attempt: number;
  at: number;
  /** The highest round that the run had finished. */
  round: number;
  causes: Cause[];
  /** Lost links are set apart: when a peer has died or halted, they are only its echo. */
  links: { cause: Cause; ends: [EvaluatorId, EvaluatorId] }[];
  /** Whether all its causes are excused. It then stops counting with the next new round. */
  excused?: boolean;
  /** Whether it was excused after a new round, and so never counts. */
  free?: boolean;
  beganWithLink?: boolean;
}

/** The failed attempts: whether another is allowed, after what delay, and whom repeated link losses point to. */
export class Retries {
  private failed: FailedAttempt[] = [];
  private withoutProgress = 0;
  private lastRound?: number;
  private readonly earlierLinkLosses = new Map<EvaluatorId, number>();

  constructor(
    private readonly maxRetries: number,
    private readonly windowMs: number,
  ) {}

  /** Records that an attempt has failed. */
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

  /** Adds to the latest failed attempt. */
  join(cause: Cause): void {
    this.failed.at(-1)?.causes.push(cause);
  }

  joinLink(cause: Cause, ends: [EvaluatorId, EvaluatorId]): void {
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

  /** After an attempt that only lost links: the commonest end of one, if it has lost a link before. */
  takeCutOff(spared: EvaluatorId | undefined): EvaluatorId | undefined {
    const ends = this.latest.links.flatMap((link) => link.ends);
    const repeats = ends.filter((end) => this.earlierLinkLosses.has(end));
    for (const end of ends) this.earlierLinkLosses.set(end, (this.earlierLinkLosses.get(end) ?? 0) + 1);
    const weight = (end: EvaluatorId): number => this.earlierLinkLosses.get(end)! - (end === spared ? 0.5 : 0);
    const [commonest] = repeats.sort((a, b) => weight(b) - weight(a) || b - a);
    // The others keep their counts. If the wrong end of a link goes, the right one is next.
    if (commonest !== undefined) this.earlierLinkLosses.delete(commonest);
    return commonest;
  }

  /** Ends the latest failed attempt, and returns how long to wait before the next. */
  conclude(round: number): number {
    const { latest } = this;
    latest.round = round;
    // A pre-emption explains a link that was lost before the news of it. An evaluator that was then slow to stop does not.
    const explained = latest.causes.some(({ reclaimed }) => reclaimed || !latest.beganWithLink);
    latest.excused = explained && latest.causes.every(({ excused }) => excused);
    latest.free = latest.excused && round !== this.lastRound;
    this.withoutProgress = round === this.lastRound ? this.withoutProgress + 1 : 0;
    this.lastRound = round;
    return fibonacciBackoffMs(this.withoutProgress);
  }

  private get latest(): FailedAttempt {
    return defined(this.failed.at(-1), 'an attempt to have failed');
  }

  report(forMemory: boolean): ErrorReport {
    return exhausted(
      this.failed.map(({ attempt, causes, links }) => ({
        attempt,
        causes: causes.length > 0 ? causes : links.map(({ cause }) => cause),
      })),
      forMemory,
    );
  }
}
