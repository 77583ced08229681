import { noCounts } from '#engine/failure.js';
import type { StoredMetrics } from './event-log.js';
import { EventTail } from './event-tail.js';
import type { RunEvent } from './events.js';
import { readJsonLines } from './lines.js';
import type { RunRecord } from './run-record.js';

/** What a run's events add up to. A resume, the terminal and the dashboard all go by it. */
export class History {
  /** The last round in the log, or -1. */
  round = -1;
  /** The last value of each. */
  metrics?: StoredMetrics;
  counts = noCounts();
  /** A driver's death counts as one, once the run has been resumed. */
  failures = 0;
  /** Whether the log has a driver's start, and not its end. */
  driven = false;
  /** Of the last event. */
  time: number;
  /** Up to the last event, less the pauses before resumes. */
  durationMs = 0;
  private readonly resumedAt: number[];

  constructor({ createdAt = 0, resumes = [] }: Partial<Pick<RunRecord, 'createdAt' | 'resumes'>> = {}) {
    this.time = createdAt;
    this.resumedAt = resumes.map(({ at }) => at);
  }

  add(event: RunEvent): void {
    // A resume that the record lacks is known only from the moment at which its evaluators had started.
    const isUnrecorded = event.type === 'started' && event.resumed && !this.resumedAt.some((at) => at <= event.time);
    if (!isUnrecorded) this.durationMs = this.durationAt(event.time);
    this.time = event.time;
    if ('counts' in event) this.counts = event.counts;
    if (event.type === 'failure' || this.revealsDeath(event)) this.failures++;
    if (event.type === 'started' || event.type === 'ended') this.driven = event.type === 'started';
    if (event.type !== 'round') return;
    this.round = event.round;
    if (event.metrics) this.metrics = { ...this.metrics, ...event.metrics };
  }

  /** The duration, if the run has had a driver from its last event, or from a later resume, until `time`. */
  durationAt(time: number): number {
    const from = Math.max(this.time, this.resumedAt.findLast((at) => at <= time) ?? 0);
    return this.durationMs + Math.max(0, time - from);
  }

  /** Whether the next event shows that the driver before had died. */
  protected revealsDeath(event: RunEvent): boolean {
    return event.type === 'started' && this.driven;
  }
}

/** `bytes` is the length of the log's whole lines. */
export async function readHistory(path: string): Promise<History & { bytes: number }> {
  const history = new History();
  const tail = new EventTail(path, (event) => history.add(event));
  await tail.read();
  return Object.assign(history, { bytes: tail.offset });
}

/** What the last round in a log reported as its result. */
export async function readLastResult(path: string): Promise<unknown> {
  let result: unknown;
  for await (const { value: event } of readJsonLines<RunEvent>(path)) if (event.type === 'round') result = event.result;
  return result;
}
