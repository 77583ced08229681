import type { Counts, ErrorReport, Report, TaskId } from '#api/report.js';
import type { Fault } from '#protocol/faults.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { DriverMessage, EvaluatorMessage, Setup } from '#protocol/messages.js';
import type { Checkpoint } from '#store/checkpoints.js';
import type { UntimedEvent } from '#store/events.js';
import type { Need } from './fleet/types.js';
import type { Loss } from './loss.js';

export interface CoreConfig {
  setup: Setup;
  /** Each partition's entry in the plan. */
  parts: readonly Uint8Array[];
  /** Mapper evaluators, at most one per partition. */
  evaluators: number;
  /** An attempt begins once this many of them are online, and the run grows onto the rest. Undefined waits for all. */
  minEvaluators?: number;
  spares: number;
  faults: readonly Fault[];
  fanOut?: number;
  /** Whether partitions may move. Undefined leaves it to the job. */
  balance?: boolean;
  maxRetries: number;
  retryWindowMs: number;
  recoverUpdate: boolean;
  maxFailedFraction?: number;
  heartbeatTimeoutMs: number;
  launchTimeoutMs: number;
  roundTimeoutMs?: number;
  roundLimit?: number;
  checkpointIntervalMs: number;
  /** How often the shell ticks. */
  tickMs: number;
  /** What evaluators must run on. Undefined allows any. */
  platform?: string;
  /** These two are used only to word advice in errors. */
  memoryMb?: number;
  logsCommand: string;
  /** What earlier drivers of this run have left. */
  past: Past;
}

export interface Past {
  counts: Counts;
  /** The last round in the log, or -1. */
  loggedRound: number;
  fingerprints: Record<number, string>;
  checkpoint?: Checkpoint;
}

/** How an evaluator's process ended. */
export interface Exit extends Loss {
  reason: string;
  outOfMemory?: boolean;
  /** The end of what it wrote, if that may explain it. */
  detail?: string;
}

/** Why the driver gave up on an evaluator that had not exited. */
export type Eviction = Exit & { evicted: 'silent' | 'hung' | 'unstopped' | 'undisposed' | 'cut-off' | 'broken' };

export type CoreEvent =
  | { type: 'tick' }
  | { type: 'message'; from: EvaluatorId; message: EvaluatorMessage }
  /** An evaluator has entered a task's code, or left it. */
  | { type: 'running'; evaluator: EvaluatorId; task?: TaskId }
  | { type: 'disposing'; evaluator: EvaluatorId; underWay: boolean }
  | { type: 'exit'; evaluator: EvaluatorId; exit: Exit }
  /** Its launch is held up for no one knows how long. */
  | { type: 'delay'; evaluator: EvaluatorId }
  | { type: 'caught-up' }
  | { type: 'checkpoint-saved' }
  | { type: 'outcome-saved' }
  /** The shell ends the run: it was cancelled, or cannot go on. */
  | { type: 'abort'; error: ErrorReport };

export interface Ending {
  status: Report['status'];
  rounds: number;
  counts: Counts;
  result?: Uint8Array;
  error?: ErrorReport;
}

export type Command =
  /** The fleet lends a process that it has, or starts one. */
  | ({ type: 'launch' } & Need)
  | { type: 'kill'; evaluator: EvaluatorId }
  | { type: 'send'; to: EvaluatorId; message: DriverMessage }
  | { type: 'emit'; event: UntimedEvent }
  /** Answered by `caught-up`, once the events before it have been stored and heard. */
  | { type: 'catch-up' }
  | { type: 'save-fingerprints'; fingerprints: Record<number, string> }
  /** Answered by `checkpoint-saved`, or `abort`. */
  | { type: 'save-checkpoint'; checkpoint: Checkpoint }
  /** Answered by `outcome-saved`, whether or not it worked. */
  | { type: 'save-outcome'; ending: Ending }
  /** The last command. The shell gives back every evaluator that is left; `stuck` ones did not close in time. */
  | { type: 'finish'; ending: Ending; stuck: EvaluatorId[] };

export type Issue = (command: Command) => void;
