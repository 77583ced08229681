import { defined } from '#api/assert.js';
import type { EncodedPosition } from '#engine/update-task.js';
import type { Checkpoint } from '#store/checkpoints.js';
import type { Issue } from './types.js';

/** Waiting 20 times as long as the last checkpoint took keeps their cost under 5% of the run. */
const COST_FACTOR = 20;

/** Decides when a checkpoint is due, and puts it together from the parts that evaluators send. */
export class Checkpointer {
  private dueAt?: number;
  private requestedAt?: number;
  private position?: EncodedPosition;
  private readonly snapshots = new Map<number, Uint8Array>();
  private costMs = 0;
  private progressAt?: number;
  private readonly saving: { round: number; since: number }[] = [];

  constructor(
    private readonly intervalMs: number,
    /** The latest whole checkpoint. A recovery starts from this copy, not from the disk's. */
    public latest: Checkpoint | undefined,
    private readonly issue: Issue,
  ) {}

  /** Whether to ask for a checkpoint now. The first call starts the clock. */
  takeTurn(now: number): boolean {
    this.dueAt ??= now + this.intervalMs;
    if (this.requestedAt !== undefined || this.saving.length > 0 || now < this.dueAt) return false;
    this.requestedAt = now;
    return true;
  }

  /** Drops the parts of an attempt that is over. */
  reset(): void {
    this.requestedAt = undefined;
    this.position = undefined;
    this.snapshots.clear();
    this.costMs = 0;
  }

  heardProgress(now: number): void {
    this.progressAt = now;
  }

  /** A position is sent just after a `progress` message, so the gap between their arrivals is the position's travel time. */
  addPosition(position: EncodedPosition, costMs: number, now: number): void {
    this.position = position;
    this.costMs += Math.max(costMs, now - (this.progressAt ?? now));
  }

  addSnapshots(snapshots: [number, Uint8Array][], costMs: number): void {
    for (const [partition, snapshot] of snapshots) this.snapshots.set(partition, snapshot);
    this.costMs = Math.max(this.costMs, costMs);
  }

  /** Saves the checkpoint if its position and `snapshotCount` snapshots are in, and says whether it did. */
  saveIfWhole(snapshotCount: number, now: number): boolean {
    const { position, costMs, requestedAt = now } = this;
    if (!position || this.snapshots.size < snapshotCount) return false;
    const snapshots = Array.from({ length: snapshotCount }, (_, i) =>
      defined(this.snapshots.get(i), 'a snapshot of each partition'),
    );
    this.reset();
    if (position.round <= (this.latest?.position.round ?? -1)) return false;
    this.latest = { position, snapshots };
    // `costMs` includes any time for which the evaluator's machine was suspended, so it is capped at the request's age.
    this.saving.push({ round: position.round, since: Math.max(requestedAt, now - costMs) });
    this.issue({ type: 'save-checkpoint', checkpoint: this.latest });
    return true;
  }

  saved(now: number): void {
    const { round, since } = defined(this.saving.shift(), 'a checkpoint to be on its way to the disk');
    this.dueAt = now + Math.max(this.intervalMs, COST_FACTOR * (now - since));
    this.issue({ type: 'emit', event: { type: 'checkpoint', round } });
  }
}
