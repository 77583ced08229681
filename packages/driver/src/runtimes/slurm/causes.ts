// What Slurm's refusals, signals and job states mean for a run.
import { fibonacciBackoffMs } from '../../backoff.js';
import type { Ending } from '../../deploy/call-in/launcher.js';
import { HostProblem } from '../../deploy/problems.js';
import type { JobStatus } from './queue.js';

/** After this many refusals in a row, about 12 s, a run stops waiting for a launch. */
export const PATIENCE = 6;
/** After this many, about 3 minutes, a refusal is no longer taken to pass. */
export const MAX_REFUSALS = 13;

export function backoffMs(refusals: number): number {
  return fibonacciBackoffMs(refusals, 1000, 30_000);
}

/** Whether the controller is down or overloaded. */
export function isOutage(stderr: string): boolean {
  return /unable to contact|timed out|try again|temporarily|standby|zero bytes|communication|queue full|munge|authentication/i.test(
    stderr,
  );
}

/** How many refusals in a row to sit out, when none of the fleet's jobs is in the queue. */
export function allowanceFor(stderr: string, anyAccepted: boolean): number {
  if (/(Max|Grp)Submit/.test(stderr)) return Infinity;
  // Once Slurm has taken a job, the settings are sound.
  if (anyAccepted || isOutage(stderr)) return MAX_REFUSALS;
  // Slurm has one message for limits on the number of jobs and on their size, and does not always name the limit.
  return /submit limit/.test(stderr) && !/\b(QOS|Assoc|Max)[A-Z]/.test(stderr) ? PATIENCE : 0;
}

export function refusal(command: string, args: string[], stderr: string): HostProblem {
  const fix = /cannot be run|sbatch: (command )?not found/.test(stderr)
    ? "run imru where Slurm's commands are on the PATH"
    : isOutage(stderr)
      ? 'see whether `scontrol ping` finds the controller, and resume the run once it does'
      : 'mend --slurm-partition, --slurm-account, --slurm-time, --slurm-memory or --slurm-arg (`sinfo` lists the partitions)';
  return new HostProblem('slurm', 'submit', `\`${[command, ...args].join(' ')}\` failed (${stderr})`, fix);
}

export const LOOK_UP = 'look the job up with `sacct` or `scontrol show job`';

const RECLAIMED = {
  withHost: true,
  reclaimed: true,
  advice: 'no round ended between the losses: raise --slurm-time, or use a partition whose jobs are not pre-empted',
};

/** Slurm sends the same signal for several causes, before the job's state tells which. */
export function endingOfSignal({ reason, withHost }: Ending): Ending | undefined {
  if (!withHost || !['SIGTERM', 'SIGTSTP'].includes(reason)) return undefined;
  const cause = reason === 'SIGTERM' ? 'cancelled, pre-empted or out of wall time' : 'suspended';
  return { reason: `${reason} from Slurm: ${cause}`, ...RECLAIMED };
}

/** Undefined unless the job's state says more than that it is over. */
export function endingOfState(id: string, { state, reason }: JobStatus): Ending | undefined {
  const ended = (how: string): string => `Slurm job ${id} ${how}`;
  // The state is COMPLETING until the node has cleaned up.
  if (state === 'TIMEOUT' || reason === 'TimeLimit') return { reason: ended('ran out of wall time'), ...RECLAIMED };
  if (state === 'PREEMPTED') return { reason: ended('was pre-empted'), ...RECLAIMED };
  if (state === 'OUT_OF_MEMORY') return { reason: ended('ran out of memory'), advice: 'raise --slurm-memory' };
  return undefined;
}
