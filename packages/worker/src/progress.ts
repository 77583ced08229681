import type { RoundRecord } from '#engine/update-task.js';
import { PROGRESS_INTERVAL_MS } from '#protocol/messages.js';
import type { Ports } from './ports.js';

const BACKLOG_BYTES = 4 * 1024 * 1024;
const RECORD_BYTES = 64;
/** Charged for each message, to cover the timings and spans sent beside it, which would also pile up at a frozen driver. */
const MESSAGE_BYTES = 4096;
/**
 * A sweep may stop a run for its metrics, and the rounds that run before it sees them are wasted. So reports are sent sooner
 * at first: the interval is this share of the time since the attempt's first metrics, but at least this many ms.
 */
const [EARLY_SHARE, EARLY_INTERVAL_MS] = [1 / 32, 10];

/**
 * Tells the driver of finished rounds a few at a time, so that no round waits for the driver. The first goes at once.
 * Reports must not pile up at a slow driver, so after each half of `limitBytes` it asks the driver to confirm that they
 * are stored. The rounds pause while `limitBytes` are unconfirmed.
 */
export class Progress {
  private readonly limitBytes: number;
  private records: RoundRecord[] = [];
  private unaskedBytes = 0;
  private askedBytes = 0;
  private flushedAt = -Infinity;
  private firstMetricsAt?: number;
  private cancelTimer?: () => void;

  constructor(
    private readonly ports: Ports,
    private readonly attempt: number,
  ) {
    this.limitBytes = ports.backlogBytes ?? BACKLOG_BYTES;
  }

  /** Whether the next round must wait for the driver. */
  get isFull(): boolean {
    return this.askedBytes >= this.limitBytes;
  }

  add(record: RoundRecord): void {
    if (this.records.push(record) === 1) this.unaskedBytes += MESSAGE_BYTES;
    this.unaskedBytes += RECORD_BYTES + (record.metrics?.length ?? 0) + (record.result?.length ?? 0);
    const now = this.ports.now();
    if (record.metrics) this.firstMetricsAt ??= now;
    const earlyMs = Math.max(EARLY_INTERVAL_MS, EARLY_SHARE * (now - (this.firstMetricsAt ?? -Infinity)));
    const dueInMs = this.flushedAt + Math.min(PROGRESS_INTERVAL_MS, earlyMs) - now;
    if (this.unaskedBytes >= this.limitBytes / 2) this.ask();
    else if (dueInMs <= 0) this.flush();
    else this.cancelTimer ??= this.ports.after(dueInMs, () => this.flush());
  }

  onStored(bytes: number): void {
    this.askedBytes -= bytes;
  }

  flush(): void {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    if (this.records.length === 0) return;
    this.ports.tell({ type: 'progress', attempt: this.attempt, records: this.records });
    this.records = [];
    this.flushedAt = this.ports.now();
  }

  private ask(): void {
    this.flush();
    this.ports.tell({ type: 'backlog', attempt: this.attempt, bytes: this.unaskedBytes });
    this.askedBytes += this.unaskedBytes;
    this.unaskedBytes = 0;
  }
}
