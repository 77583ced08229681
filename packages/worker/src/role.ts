import type { MoveOrder } from '#protocol/move-messages.js';
import type { Attempt } from './attempt.js';

/** The mappers of an evaluator, or its update task, in one attempt. */
export interface Role {
  readonly attempt: Attempt;
  /** Resolves when the job is done or the attempt has halted, and none of the job's code is running. */
  readonly finished: Promise<void>;
  onMoveOrder(order: MoveOrder): void;
  dispose(): Promise<void>;
}
