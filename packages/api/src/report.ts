import type { Metrics } from './steps.js';

/** The codes of mistakes in how a run was asked for, or in its input. Nothing is retried, and the CLI exits 2. */
export const USAGE_CODES = [
  'BAD_OPTION',
  'BAD_PARAMS',
  'BAD_JOB',
  'BAD_INPUT',
  'RUN_NOT_FOUND',
  'RUN_EXISTS',
  'RUN_LOCKED',
  'VERSION_MISMATCH',
] as const;

/** The stable name of a kind of failure. */
export type ErrorCode =
  | (typeof USAGE_CODES)[number]
  // The job's own code.
  | 'TASK_FAILED'
  | 'BAD_VALUE'
  | 'BAD_REDUCE'
  | 'INPUT_MUTATED'
  | 'DATA_CHANGED'
  | 'ROUND_LIMIT'
  // Trials of a sweep, or steps of a pipeline.
  | 'TRIALS_FAILED'
  | 'STEPS_FAILED'
  // Lost infrastructure.
  | 'RETRIES_EXHAUSTED'
  | 'UPDATE_LOST'
  | 'TOO_MANY_FAILURES'
  | 'LAUNCH_FAILED'
  | 'STORE_FAILED'
  | 'S3_FAILED'
  | 'CANCELLED'
  // A bug in imru.
  | 'INTERNAL';

/** The codes after which a resume may succeed. */
export const RESUMABLE_CODES: readonly ErrorCode[] = [
  'CANCELLED',
  'DATA_CHANGED',
  'ROUND_LIMIT',
  'RETRIES_EXHAUSTED',
  'UPDATE_LOST',
  'TOO_MANY_FAILURES',
  'LAUNCH_FAILED',
  'STORE_FAILED',
  'S3_FAILED',
];

/** An exception of the job's, as it was thrown. */
export interface ThrownError {
  name: string;
  message: string;
  stack?: string;
  cause?: ThrownError;
}

/** Why a run was refused, failed or was cancelled. */
export interface ErrorReport {
  code: ErrorCode;
  message: string;
  /** The exception that ended the job, if one did. */
  cause?: ThrownError;
  /** What went wrong in each attempt, when the retries ran out. */
  causes?: string[];
  /** Flags without which `imru resume` would fail in the same way. */
  resumeWith?: string[];
  /** Set if the run's folder was deleted under it, so that nothing is left to resume. */
  folderLost?: true;
}

/**
 * How many tasks, evaluators and recoveries a run had. Always `startedTasks = completedTasks + failedTasks + lostTasks`
 * once a run has ended.
 */
export interface Counts {
  attempts: number;
  startedTasks: number;
  completedTasks: number;
  failedTasks: number;
  lostTasks: number;
  failedEvaluators: number;
}

/** How a run ended, with its result or its error. */
export interface Report<Result = unknown> {
  runId: string;
  status: 'succeeded' | 'failed' | 'cancelled';
  rounds: number;
  /** Absent unless the run succeeded. */
  result: Result;
  resultHash?: string;
  /** The last value of each metric that a round reported. */
  metrics: Metrics;
  counts: Counts;
  error?: ErrorReport;
}

/** A finished round. Round 0 appears only when `initialize` reports metrics or a result. */
export interface RoundEvent {
  type: 'round';
  round: number;
  /** From the end of the round before, or the start of the attempt. */
  durationMs: number;
  metrics?: Metrics;
  result?: unknown;
}

/** A mapper, by its partition's index, or the update task. */
export type TaskId = number | 'update';

/** A line that the job logged or printed. */
export interface LogEvent {
  type: 'log';
  /** Absent for what belongs to no task, such as `plan` or a module's top level. */
  task?: TaskId;
  /** One of pino's levels, or the stream that was printed to. */
  level: 'trace' | 'debug' | 'info' | 'warn' | 'error' | 'fatal' | 'stdout' | 'stderr';
  message: string;
  fields?: Record<string, unknown>;
}
