// The control messages of balancing. A move lies between two rounds of one attempt, and goes through them in this order.
import type { EvaluatorId } from './ids.js';
import type { Routes } from './routes.js';

/** A mapper evaluator's times over the rounds since its last lap, the last of which is `round`. */
export interface LapTimes {
  type: 'lap';
  attempt: number;
  round: number;
  rounds: number;
  elapsedMs: number;
  /** `mapMs` is a sum over the rounds. */
  partitions: [index: number, mapMs: number, loadMs: number][];
  /** The job's own settings, which a driver that resumes a run has no other way to know. */
  balance?: boolean;
  concurrency?: number;
}

/** Load these, and build their mappers. They are not the evaluator's own until it settles with them. */
export interface Take {
  type: 'take';
  attempt: number;
  partitions: { index: number; part: Uint8Array; snapshot?: Uint8Array }[];
  /** The round that the snapshots follow. */
  round: number;
}

/** Keep these partitions, dispose of all others, and use these routes. A move that is called off ends with it too. */
export interface Settle {
  type: 'settle';
  attempt: number;
  partitions: number[];
  routes: Routes;
  peers: [EvaluatorId, address: string][];
}

export type MoveOrder =
  /** To the update evaluator: start no further round before the next `go`. */
  | { type: 'pause'; attempt: number }
  /** Send the snapshots of these mappers, and keep them for now. */
  | { type: 'give'; attempt: number; partitions: number[]; round: number }
  | Take
  | Settle;

export type MoveReport =
  | LapTimes
  | { type: 'paused'; attempt: number; round: number }
  | { type: 'given'; attempt: number; partition: number; snapshot: Uint8Array }
  | { type: 'taken'; attempt: number; partition: number; fingerprint?: string }
  /** In place of `given` or `taken`. No task has failed. */
  | { type: 'balked'; attempt: number; partition: number; reason: string }
  /** `problems` are what the job's code threw while it was disposed of. */
  | { type: 'settled'; attempt: number; problems: string[] };
