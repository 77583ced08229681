import type { Counts, LogEvent, Report, RoundEvent, TaskId, ThrownError } from '#api/report.js';

export interface Placement {
  evaluator: number;
  host: string;
  pid: number;
  tasks: TaskId[];
}

/** A partition goes from one evaluator to another. */
export interface Move {
  partition: number;
  from: number;
  to: number;
}

/** One entry for each giver and taker, with the partitions that went that way. */
export function groupMoves(moves: readonly Move[]): { from: number; to: number; partitions: number[] }[] {
  const groups = new Map<string, { from: number; to: number; partitions: number[] }>();
  for (const { partition, from, to } of moves) {
    const group = groups.get(`${from} ${to}`) ?? { from, to, partitions: [] };
    groups.set(`${from} ${to}`, group);
    group.partitions.push(partition);
  }
  return [...groups.values()];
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
  /** Partitions have moved, within the attempt. `placement` has the evaluators whose tasks changed. */
  | { type: 'moved'; attempt: number; afterRound: number; moves: Move[]; placement: Placement[]; durationMs: number }
  | FailureEvent
  /** The attempt's tasks have stopped, and the next attempt begins after `delayMs` at the earliest. */
  | { type: 'recovery'; attempt: number; delayMs: number; counts: Counts }
  | { type: 'checkpoint'; round: number }
  | { type: 'warning'; message: string }
  | (LogEvent & { evaluator?: number })
  | { type: 'ended'; status: Report['status']; rounds: number; counts: Counts };

/**
 * An entry of a run's event log, as `onEvent` gets it. `time` is in milliseconds since 1970. Later releases may add
 * types and fields.
 */
export type RunEvent = UntimedEvent & { time: number };
