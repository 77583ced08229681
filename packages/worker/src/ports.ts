import type { Job } from '#api/job.js';
import type { TaskId } from '#api/report.js';
import type { Logger } from '#api/tokens.js';
import type { StampedFiles } from '#engine/file-stamps.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { EvaluatorMessage, Setup } from '#protocol/messages.js';
import type { SharedMemory } from '#protocol/shared-memory.js';

export interface PeerSockets {
  /** Delivers messages to a peer in order, and never blocks. */
  send(peer: EvaluatorId, parts: Uint8Array[]): void;
  close(): void;
}

/** All that an evaluator's logic needs of the world: a process supplies it, and so does the simulator. */
export interface Ports {
  readonly logger: Logger;
  readonly memory?: SharedMemory;
  /** Where to mark the map that is under way, for the watchdog. */
  readonly mark?: Float64Array;
  /** Gives a run its `context.files`, before any of its code runs. */
  readonly openFiles?: () => StampedFiles;
  /** How much data to hold for later runs, unless the fleet says. */
  readonly holdBytes: number;
  /** How much of that may stay while a run loads other data, unless the fleet has set the cap. */
  readonly idleBytes?: number;
  /** How much of its rounds' news may be on the way to the disk, if not the default. */
  readonly backlogBytes?: number;
  /** Frees the memory of data that has just been dropped. */
  collect?(): Promise<void>;
  now(): number;
  /** Returns a function that cancels the timer. */
  after(delayMs: number, callback: () => void): () => void;
  /** Resolves once waiting messages have had their turn. */
  breathe(): Promise<void>;
  /** Says that the buffers of a round are dead. The next round waits for a promise, if one is returned. */
  endRound?(receivedBytes: number): Promise<void> | undefined;
  /** How much of its memory limit the process uses; 0 without a limit. */
  memoryShare(): number;
  tell(message: EvaluatorMessage): void;
  /** An address that is added to `peers` later can be sent to as well. */
  connect(peers: Map<EvaluatorId, string>, onLost: (peer: EvaluatorId) => void): PeerSockets;
  sayHello(): void;
  /** Moves to the run's directory, and evaluates its module afresh. */
  loadJob(setup: Setup): Promise<Job>;
  /** Ends a run's timers and its output, and says whether the process is then as the run found it. */
  tidy(heldBytes: number): Promise<boolean>;
  /** Whose code runs from now on, if anyone's. With `announce`, the driver learns it too. */
  enter(task: TaskId | undefined, announce: boolean): void;
  /** Runs a task's code beside other tasks': each callback that it sets off counts as entering the task again. */
  follow<T>(task: TaskId, announce: boolean, work: () => Promise<T>): Promise<T>;
  /** Runs the job's `dispose()`, with the driver told so: it replaces an evaluator in which one takes too long. */
  readonly disposing: (work: () => Promise<void>) => Promise<void>;
  injectFault(action: 'kill' | 'freeze'): void;
}
