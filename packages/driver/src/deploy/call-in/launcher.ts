import type { ProcessId } from '#protocol/launch.js';
import type { Loss } from '../../core/loss.js';
import type { Occupancy } from '../../runtimes/occupancy.js';
import type { HostProblem } from '../problems.js';

export interface Ending extends Loss {
  reason: string;
}

/** One way to have a scheduler run `BOOTSTRAP` for each evaluator. */
export interface Launcher {
  /** How many mapper evaluators to use, unless the user says. */
  readonly evaluators: number;
  start(id: ProcessId, slot?: number): void;
  /** Its agent has called in, so the scheduler need not be asked about it any more. */
  arrived(id: ProcessId): void;
  /**
   * What the scheduler knows of an end that the driver has seen, if that is more. The agent has been told to quit. One
   * that got a signal has the signal's name as its reason, and went `withHost`.
   */
  explain?(id: ProcessId, seen: Ending): Promise<Ending | undefined>;
  /** Called once for each launch, however it ends. One that has `failed` speaks against its host. */
  cancel(id: ProcessId, failed: boolean): void;
  close(): Promise<void>;
}

export interface Reports {
  /** What `BOOTSTRAP` reads. It holds a secret. */
  ticket: string;
  occupancy?: Occupancy;
  warn(message: string): void;
  /** A launch keeps being refused. It is still wanted, but a run need not wait for it. */
  onDelay(id: ProcessId): void;
  /** It is over, or was refused for good. A problem is one that the user must mend. */
  onEnd(id: ProcessId, cause: Ending | HostProblem): void;
}
