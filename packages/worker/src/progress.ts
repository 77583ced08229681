import type { RoundRecord } from '#engine/update-task.js';
import { PROGRESS_INTERVAL_MS } from '#protocol/messages.js';
import type { Ports } from './ports.js';

const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

/** Tells the driver of finished rounds a few at a time, which keeps it out of the round. The first goes at once. */
export class Progress {
  private records: RoundRecord[] = [];
  private bytes = 0;
  private flushedAt = -Infinity;
  private cancelTimer?: () => void;

  constructor(
    private readonly ports: Ports,
    private readonly attempt: number,
  ) {}

  add(record: RoundRecord): void {
    this.records.push(record);
    this.bytes += record.result?.length ?? 0;
    const dueInMs = this.flushedAt + PROGRESS_INTERVAL_MS - this.ports.now();
    if (dueInMs <= 0 || this.bytes > MAX_MESSAGE_BYTES) this.flush();
    else this.cancelTimer ??= this.ports.after(dueInMs, () => this.flush());
  }

  flush(): void {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    if (this.records.length === 0) return;
    this.ports.tell({ type: 'progress', attempt: this.attempt, records: this.records });
    this.records = [];
    this.bytes = 0;
    this.flushedAt = this.ports.now();
  }
}
