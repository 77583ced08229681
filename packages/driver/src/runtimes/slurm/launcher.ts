import type { ProcessId } from '#protocol/launch.js';
import { HostProblem } from '../../deploy/problems.js';
import type { Occupancy } from '../occupancy.js';

/** One way to have Slurm run a shell script for each evaluator. */
export interface Launcher {
  /** How many mapper evaluators to use, unless the user says. */
  readonly evaluators: number;
  start(id: ProcessId, script: string, slot?: number): void;
  /** Its agent has called in, so Slurm need not be asked about it any more. */
  arrived(id: ProcessId): void;
  cancel(id: ProcessId): void;
  close(): Promise<void>;
}

export interface Reports {
  occupancy?: Occupancy;
  warn(message: string): void;
  /** Its job or step is over, or was refused. A problem is one that the user must mend. */
  onEnd(id: ProcessId, cause: string | HostProblem): void;
}

export function refusal(command: string, args: string[], stderr: string): HostProblem {
  const fix = /cannot be run/.test(stderr)
    ? "run imru where Slurm's commands are on the PATH"
    : 'mend --slurm-partition, --slurm-account, --slurm-time, --slurm-memory or --slurm-arg (`sinfo` lists the partitions)';
  return new HostProblem('slurm', 'submit', `\`${[command, ...args].join(' ')}\` failed (${stderr})`, fix);
}
