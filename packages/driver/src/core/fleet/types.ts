import type { EvaluatorId, RunNumber } from '#protocol/ids.js';
import type { ProcessId } from '#protocol/launch.js';
import type { Affinity, DriverMessage, EvaluatorMessage } from '#protocol/messages.js';
import type { Loss } from '../loss.js';

export interface FleetConfig {
  /** How many mapper evaluators its runs share. Each run has an update evaluator besides. */
  size: number;
  heartbeatTimeoutMs: number;
  launchTimeoutMs: number;
  /** How often the shell ticks. */
  tickMs: number;
}

/** What a run asks of the fleet before it starts. */
export interface Demand {
  /** Undefined takes all that the fleet can give. */
  evaluators?: number;
  /** The fewest that it will start with, if launches are held up. Default 1. */
  minEvaluators?: number;
  partitions: number;
  /** Undefined if no earlier run can have left its data. */
  affinity?: Affinity;
}

/** A run's need for one evaluator, under the run's own name for it. */
export interface Need {
  evaluator: EvaluatorId;
  /** 0 for the update evaluator, then rising with the partitions. A spare has none. */
  slot?: number;
  partitions: readonly number[];
}

export type FleetEvent =
  | { type: 'tick' }
  /** Starts the processes of a run that takes the whole fleet, before it asks. */
  | { type: 'warm-up' }
  /** Answered by `admit`. */
  | { type: 'ask'; run: RunNumber; demand: Demand }
  /** The needs of one moment, which are matched with the held data together. */
  | { type: 'borrow'; run: RunNumber; needs: Need[] }
  | { type: 'evict'; run: RunNumber; evaluator: EvaluatorId }
  /** The run is over, admitted or not. `stuck` evaluators have not left its code. Answered by `settle`. */
  | { type: 'give-back'; run: RunNumber; stuck: readonly EvaluatorId[] }
  | { type: 'message'; from: ProcessId; message: EvaluatorMessage }
  /** All that the process wrote before its `released` has been read. */
  | { type: 'drained'; process: ProcessId }
  | { type: 'exit'; process: ProcessId; reason: string; loss?: Loss }
  /** Its launch is held up for no one knows how long. */
  | { type: 'delay'; process: ProcessId }
  /** Has all held data disposed of, once no run is left. Answered by `emptied`. */
  | { type: 'empty' };

export type FleetCommand =
  | { type: 'launch'; process: ProcessId; slot?: number }
  /** Only a process that has `failed` speaks against its host. */
  | { type: 'kill'; process: ProcessId; failed: boolean }
  | { type: 'send'; to: ProcessId; message: DriverMessage }
  | { type: 'admit'; run: RunNumber; evaluators: number }
  | { type: 'deliver'; run: RunNumber; from: EvaluatorId; message: EvaluatorMessage }
  | { type: 'deliver-exit'; run: RunNumber; evaluator: EvaluatorId; reason: string; loss?: Loss }
  | { type: 'deliver-delay'; run: RunNumber; evaluator: EvaluatorId }
  | { type: 'warn'; run: RunNumber; message: string }
  /** No process has anything of the run left but held data. */
  | { type: 'settle'; run: RunNumber }
  | { type: 'emptied' };
