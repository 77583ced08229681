import { appendFileSync, closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { defined } from '#api/assert.js';
import { CodedError } from '#api/errors.js';
import { replaceWithCopy } from '#disk/replace-file.js';
import { commandLine } from './command-line.js';
import { ifPresent, readJson } from './files.js';
import type { Holder } from './holder.js';
import type { Lease } from './lease.js';
import { lockHolder, outwait, takeLock } from './lock.js';
import type { Claim } from './lock.js';
import type { RunRecord } from './run-record.js';

/** The files that a holder appends to, and so may have open. */
const APPENDED = ['events.jsonl', 'trace.bin', 'workflow.jsonl'];

export interface Waiting {
  signal?: AbortSignal;
  onWarning?: (message: string) => void;
}

/** The lock of a run, a sweep or a pipeline, and the only way to write into its folder. */
export class RunLock {
  private readonly path: string;
  private claim?: Claim;
  private lapsed?: Lease;
  /** Tells the run from a later one under its id. */
  private createdAt?: number;

  constructor(private readonly run: { home: string; path: string; runId: string }) {
    this.path = join(run.path, 'lock');
  }

  /** As far as one look can tell. */
  get holder(): Holder | undefined {
    return lockHolder(this.path);
  }

  /** Refuses if there is a live holder. After it, `take` may break a lease that has run out. */
  async awaitIdle({ signal, onWarning }: Waiting = {}): Promise<void> {
    const onWait = ({ pid, host }: Holder, limitMs: number): void =>
      onWarning?.(
        `${this.run.runId} is held by pid ${pid} on ${host}; waiting up to ${limitMs / 1000} s for a sign of life`,
      );
    const { holder, lapsed } = await outwait(this.path, { signal, onWait });
    if (holder) throw this.locked(holder);
    this.lapsed = lapsed;
  }

  /** Returns the release. */
  take(): () => void {
    const taken = takeLock(this.path, this.lapsed);
    if (!taken.claim) throw this.locked(taken.holder);
    const claim = (this.claim = taken.claim);
    try {
      this.noteRun();
      // What an ousted holder still appends then goes to files that have no name.
      for (const name of claim.ousted ? APPENDED : [])
        ifPresent(() => replaceWithCopy(join(this.run.path, name), claim.draft()));
    } catch (error) {
      claim.release();
      throw error;
    }
    return () => claim.release();
  }

  /** To be called again once a new run has its record. */
  noteRun(): void {
    this.createdAt = this.readCreatedAt();
  }

  get held(): boolean {
    return this.claim?.held ?? false;
  }

  /** Whether another process has taken this very run on. A lock is also lost when the folder is deleted. */
  get takenOver(): boolean {
    return !this.held && this.readCreatedAt() === this.createdAt && (this.claim?.superseded ?? false);
  }

  /** Why it is no longer held. */
  loss(): CodedError {
    const { runId, path, home } = this.run;
    if (!this.takenOver) return new CodedError('STORE_FAILED', `${path}, or its lock, was deleted while ${runId} ran`);
    const problem = `another process has taken ${runId} over, as this one seemed dead`;
    return new CodedError('RUN_LOCKED', `${problem}; follow it with \`${commandLine(['status', runId], home)}\``);
  }

  assertHeld(): void {
    if (!this.held) throw this.loss();
  }

  /** For `replaceFile`, which then fails if the lock is lost at any time before its rename. */
  draft(): string {
    this.assertHeld();
    return defined(this.claim, 'a claim').draft();
  }

  append(path: string, text: string, { flush = false } = {}): void {
    this.assertHeld();
    const file = openSync(path, 'a');
    try {
      // A taker that comes after this check replaces the file, so the text cannot reach the new one.
      this.assertHeld();
      appendFileSync(file, text, { flush });
    } finally {
      closeSync(file);
    }
  }

  locked({ pid, host, leaseMs }: Holder & { leaseMs?: number }): CodedError {
    const { runId, home } = this.run;
    const fix = `wait for it, or stop it with \`${commandLine(['cancel', runId], home)}\``;
    const unleased = leaseMs === undefined ? `. If that host or container is gone for good, delete ${this.path}` : '';
    return new CodedError('RUN_LOCKED', `run ${runId} has a driver already (pid ${pid} on ${host}); ${fix}${unleased}`);
  }

  private readCreatedAt(): number | undefined {
    try {
      return readJson<RunRecord>(join(this.run.path, 'run.json'))?.createdAt;
    } catch {
      // A damaged run can still be locked, to be deleted.
      return undefined;
    }
  }
}
