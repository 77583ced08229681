import { setMaxListeners } from 'node:events';
import { CodedError } from '#api/errors.js';
import { onAbort } from '#driver/cancel.js';
import { letGo } from '#driver/drive.js';
import { callListener, listenerFailed } from '#engine/listener.js';
import { removeDescendants } from '#store/remove.js';
import type { RunFolder } from '#store/run-folder.js';
import { Journal } from '#store/workflow/journal.js';
import type { Entry, UntimedEntry } from '#store/workflow/records.js';
import { failureOf } from './failure.js';
import type { Failed } from './failure.js';
import type { WorkflowEvent, WorkflowOptions } from './types.js';

export type Ending = Omit<Extract<UntimedEntry, { type: 'ended' }>, 'type'>;
type Hooks = Pick<WorkflowOptions, 'signal' | 'onEvent' | 'keep'>;

const CANCEL_POLL_MS = 100;
/** The journal is silent for at most this long, or this share of the manager's life if that is more. */
const [SILENCE_MS, SILENCE_SHARE] = [1000, 0.02];

/** A sweep or a pipeline whose lock is held: its journal, its listener, and whatever stops it. */
export class Manager {
  private readonly stopping = new AbortController();
  readonly signal: AbortSignal = this.stopping.signal;
  private failure?: Failed;
  /** Whether it has recorded its start, and not yet its end. */
  private active = false;

  private constructor(
    readonly folder: RunFolder,
    readonly journal: Journal,
    private readonly hooks: Hooks,
  ) {
    setMaxListeners(0, this.signal);
  }

  /** Lends `work` a manager, and then gives the lock up. */
  static async hold<T>(folder: RunFolder, release: () => void, hooks: Hooks, work: (manager: Manager) => Promise<T>) {
    let manager: Manager | undefined;
    const cancel = (): void => manager?.halt(new CodedError('CANCELLED', `${folder.runId} was cancelled`));
    const poll = setInterval(() => {
      if (!folder.lock.held) manager?.halt(folder.lock.loss());
      else if (folder.cancelRequested) cancel();
      else manager?.breakSilence();
    }, CANCEL_POLL_MS);
    const stopListening = onAbort(hooks.signal, cancel);
    try {
      folder.reopen();
      manager = new Manager(folder, await Journal.read(folder), hooks);
      if (hooks.signal?.aborted) cancel();
      return await work(manager);
    } finally {
      clearInterval(poll);
      stopListening();
      if (hooks.keep === false && folder.lock.held) await removeDescendants(folder).catch(() => {});
      letGo(folder, release, { keep: hooks.keep });
    }
  }

  /** Stops all work. The first cause stands. */
  readonly halt = (cause: unknown): void => {
    this.failure ??= failureOf(cause);
    this.stopping.abort();
  };

  /** A failure to store it halts the manager, so check `signal` before acting on what was recorded. */
  record(untimed: UntimedEntry): void {
    const entry: Entry = { ...untimed, time: Date.now() };
    try {
      this.journal.append(entry);
    } catch (error) {
      this.halt(error);
    }
    if (entry.type === 'started' || entry.type === 'ended') this.active = entry.type === 'started';
    if (entry.type !== 'memory' && entry.type !== 'alive') this.notify(entry);
  }

  /** A killed manager's duration ends at its last entry, which must not be the start of an hour-long trial. */
  breakSilence(): void {
    const { startedAt = 0, updatedAt = 0 } = this.journal;
    const limitMs = Math.max(SILENCE_MS, SILENCE_SHARE * (updatedAt - startedAt));
    if (this.active && Date.now() - updatedAt >= limitMs) this.record({ type: 'alive' });
  }

  notify(event: WorkflowEvent): void {
    const blame = (thrown: unknown): void => this.halt(listenerFailed('onEvent', thrown));
    void callListener(this.hooks.onEvent, structuredClone(event), blame);
  }

  /** Records the end: what halted the manager, or else the verdict. */
  end(verdict: () => Ending): Ending {
    const ending = this.failure ?? verdict();
    this.record({ type: 'ended', ...ending });
    return ending;
  }
}
