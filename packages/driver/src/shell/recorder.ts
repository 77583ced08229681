import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { ErrorReport, Report, RoundEvent } from '#api/report.js';
import type { Metrics } from '#api/steps.js';
import { decodeValue } from '#engine/codec.js';
import { copyValue } from '#engine/copy.js';
import { fingerprint } from '#engine/fingerprint.js';
import { saveCheckpoint } from '#store/checkpoints.js';
import type { Checkpoint } from '#store/checkpoints.js';
import { EventLog, isBareRound } from '#store/event-log.js';
import type { RunEvent } from '#store/events.js';
import { hasCode, storeFailed, writeTogether } from '#store/files.js';
import { isOnePiece } from '#store/json-pieces.js';
import type { RunFolder } from '#store/run-folder.js';
import type { Ending } from '../core/types.js';

/**
 * Writes a run to its folder, in order. After the first write that fails, it reports that and writes no more events.
 * If the folder is deleted, it warns and writes no more, and the run goes on to its result.
 */
export class Recorder {
  private readonly log: EventLog;
  private writes = Promise.resolve();
  /** How many events are among those writes. */
  private queuedEvents = 0;
  private success?: Pick<Report, 'result' | 'resultHash'>;
  private storedOutcome?: object;
  private failure?: ErrorReport;
  private unflushed = false;
  /** Whether the run has outlived its folder. */
  homeless = false;
  /** Set once the folder says that the run has succeeded. Nothing takes that back. */
  private storedSuccess?: Ending;

  constructor(
    private readonly folder: RunFolder,
    wholeLogBytes: number,
    private metrics: Metrics,
    private readonly onFailure: (error: ErrorReport) => void,
    private readonly onWarning: (message: string) => void,
  ) {
    try {
      this.log = new EventLog(folder.file('events.jsonl'), folder.file('logs'), wholeLogBytes, folder.lock);
    } catch (error) {
      throw storeFailed(folder.path, error);
    }
  }

  /** A gap would be worse than an early end: a resume fills in whatever follows the log's last round. */
  add(event: RunEvent): void {
    if (event.type === 'round' && event.metrics) this.metrics = { ...this.metrics, ...event.metrics };
    if (this.failure || this.homeless) return;
    if (event.type !== 'log' && (this.queuedEvents > 0 || !(isBareRound(event) || isOnePiece(event))))
      return this.queue(event);
    this.log.add(event);
    this.unflushed = true;
  }

  /** Resolves when the events so far have been written. */
  async catchUp(): Promise<void> {
    await this.writes;
  }

  /** Says whether it may write. To be called now and then, so that a driver which has been replaced stops. */
  checkLock(): boolean {
    const { lock } = this.folder;
    if (lock.held) return !this.homeless;
    if (lock.takenOver) this.fail(lock.loss());
    else this.abandonFolder();
    return false;
  }

  flush(): void {
    if (this.unflushed) this.guard(() => this.log.flush());
    this.unflushed = false;
  }

  saveFingerprints(fingerprints: Record<number, string>): void {
    void this.enqueue(() => this.folder.writeFingerprints(fingerprints));
  }

  /** Says whether the run can go on. The rounds that it covers reach the disk first. */
  saveCheckpoint(checkpoint: Checkpoint): Promise<boolean> {
    return this.enqueue(async () => {
      await this.log.sync();
      await saveCheckpoint(this.folder.file('checkpoints'), checkpoint, this.folder.lock.draft());
    });
  }

  async saveOutcome(ending: Ending): Promise<void> {
    await this.enqueue(async () => {
      await writeTogether(this.log.sync(), ending.result && this.folder.writeResult(ending.result));
      this.writeOutcome(this.reportOf(ending));
      if (ending.status === 'succeeded') this.storedSuccess = ending;
    });
  }

  /** The final report, once every write is over. A success that could not be stored is a failure, to be resumed. */
  async conclude(ending: Ending): Promise<Report> {
    await this.writes;
    if (this.storedSuccess) return this.reportOf({ ...this.storedSuccess, counts: ending.counts });
    const unstored = ending.status === 'succeeded' && this.failure !== undefined;
    return this.reportOf(unstored ? { ...ending, status: 'failed', result: undefined, error: this.failure } : ending);
  }

  /** Stores the final counts. The outcome stands whether or not that works. */
  close(report: Report): void {
    this.flush();
    this.guard(() => this.writeOutcome(report));
    this.log.close();
  }

  /** For a large event, and those behind it. The driver hears signals and evaluators between the pieces. */
  private queue(event: Exclude<RunEvent, { type: 'log' }>): void {
    // `onEvent` is given the same event, and may change it before it is written.
    const copy = { ...event };
    if (event.type === 'round' && event.result !== undefined) copyResultOnRead(event);
    this.queuedEvents++;
    void this.enqueue(async () => {
      for (const writing = this.log.writeInPieces(copy); !writing.next().done;) {
        await setImmediate();
        if (this.failure || !this.checkLock()) return;
      }
    }).then(() => this.queuedEvents--);
  }

  private writeOutcome({ result, ...outcome }: Report): void {
    if (isDeepStrictEqual(outcome, this.storedOutcome)) return;
    this.folder.writeOutcome(outcome);
    this.storedOutcome = outcome;
  }

  private reportOf({ status, rounds, counts, result, error }: Ending): Report {
    const { runId } = this.folder;
    const { metrics } = this;
    if (!result) return { runId, status, rounds, result: undefined, metrics, counts, error };
    if (!this.success) {
      const value = decodeValue(result);
      this.success = { result: value, resultHash: fingerprint(value) };
    }
    return { runId, status, rounds, ...this.success, metrics, counts };
  }

  private enqueue(write: () => void | Promise<void>): Promise<boolean> {
    const written = this.writes.then(async () => {
      try {
        if (!this.failure && this.checkLock()) await write();
      } catch (error) {
        this.onWriteError(error);
      }
      return !this.failure;
    });
    this.writes = written.then(() => {});
    return written;
  }

  private guard(write: () => void): void {
    try {
      if (this.checkLock()) write();
    } catch (error) {
      this.onWriteError(error);
    }
  }

  private onWriteError(error: unknown): void {
    if (!this.checkLock()) return;
    // The folder is being deleted, though its lock is still there.
    if (hasCode(error, 'ENOENT')) this.abandonFolder();
    else this.fail(error);
  }

  private abandonFolder(): void {
    if (this.homeless) return;
    this.homeless = true;
    this.onWarning(
      `${this.folder.path}, or a part of it, has been deleted; the run goes on, but nothing more is stored`,
    );
  }

  private fail(error: unknown): void {
    if (this.failure) return;
    const { code, message } = storeFailed(this.folder.path, error);
    this.onFailure((this.failure = { code, message }));
  }
}

/** Copying a million objects holds the driver up for a second, and most listeners never look at them. */
function copyResultOnRead(event: RoundEvent): void {
  const original = event.result;
  let own: { value: unknown } | undefined;
  Object.defineProperty(event, 'result', {
    get: () => (own ??= { value: copyValue(original, 'result') }).value,
    set(value: unknown) {
      own = { value };
    },
  });
}
