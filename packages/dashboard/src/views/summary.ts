import type { Counts, ErrorReport } from '#api/report.js';
import { noCounts } from '#engine/failure.js';
import type { RunEvent } from '#store/events.js';
import type { Outcome, RunRecord } from '#store/run-record.js';
import type { RunStatus } from '#store/status.js';

/** Where a run stands. */
export interface Summary {
  kind: 'run';
  runId: string;
  job: string;
  parent?: string;
  status: RunStatus['status'];
  createdAt: number;
  durationMs: number;
  rounds: number;
  failures: number;
  partitions: number;
  counts: Counts;
  resultHash?: string;
  error?: ErrorReport;
}

/** What a run's folder says, apart from its log. */
export interface Standing {
  runId: string;
  record: RunRecord;
  live: boolean;
  outcome?: Outcome;
}

/** The totals of a run's events so far. */
export class Summarizer {
  private rounds = 0;
  private failures = 0;
  private counts = noCounts();
  private time?: number;
  /** Whether the log has a driver's start, and not its end. */
  private driven = false;

  add(event: RunEvent): void {
    this.time = event.time;
    if ('counts' in event) this.counts = event.counts;
    if (event.type === 'round') this.rounds = event.round;
    if (event.type === 'failure' || (event.type === 'started' && this.driven)) this.failures++;
    if (event.type === 'started' || event.type === 'ended') this.driven = event.type === 'started';
  }

  summarize({ runId, record, live, outcome }: Standing): Summary {
    const { job, parent, createdAt, partitions } = record;
    const { rounds, failures, counts, time = createdAt } = this;
    const durationMs = (live ? Date.now() : time) - createdAt;
    const status = live ? 'running' : 'interrupted';
    // The outcome is stored before the last events, so it counts only once the driver has gone.
    const ending = live ? undefined : outcome;
    const totals = { durationMs, rounds, failures, counts };
    return { kind: 'run', job, parent, status, createdAt, partitions, ...totals, ...ending, runId };
  }
}
