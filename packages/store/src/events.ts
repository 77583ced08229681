import type { Counts, LogEvent, Report, RoundEvent, TaskId, ThrownError } from '#api/report.js';

export interface Placement {
  evaluator: number;
  host: string;
  pid: number;
  tasks: TaskId[];
}

export interface FailureEvent {
  type: 'failure';
  attempt: number;
  /** A task threw, an evaluator was lost, two evaluators lost each other, or a round took too long. */
  kind: 'task' | 'evaluator' | 'link' | 'timeout';
  message: string;
  /** The task that threw, or that was running when its evaluator died. */
  task?: TaskId;
  evaluator?: number;
  error?: ThrownError;
  counts: Counts;
}

/** An event, before the driver gives it its time. */
export type UntimedEvent =
  | { type: 'started'; runId: string; job: string; partitions: number; evaluators: number; resumed: boolean }
  /** An evaluator process has loaded the job. It may be a spare. */
  | { type: 'evaluator'; evaluator: number; host: string; pid: number }
  /** `afterRound` is the finished round that the attempt goes on from. */
  | { type: 'attempt'; attempt: number; afterRound: number; placement: Placement[]; counts: Counts }
  | RoundEvent
  | FailureEvent
  /** The attempt's tasks have stopped, and the next attempt opens after `delayMs` at the earliest. */
  | { type: 'recovery'; attempt: number; delayMs: number; counts: Counts }
  | { type: 'checkpoint'; round: number }
  | { type: 'warning'; message: string }
  | (LogEvent & { evaluator?: number })
  | { type: 'ended'; status: Report['status']; rounds: number; counts: Counts };

/** `time` is in milliseconds since 1970. Later releases may add types and fields. */
export type RunEvent = UntimedEvent & { time: number };
