import { checkCallIn } from '../../deploy/call-in/checks.js';
import { openCallIn } from '../../deploy/call-in/cluster.js';
import type { CallInCluster } from '../../deploy/call-in/cluster.js';
import type { Check, RuntimeContext } from '../runtime.js';
import { allocatedSlots, isInAllocation } from './allocation.js';
import { BatchJobs } from './batch-jobs.js';
import { LOOK_UP } from './causes.js';
import { gpusToAskFor } from './gpus.js';
import { JobSteps } from './job-steps.js';
import type { SlurmOptions } from './options.js';
import { secretsToPass } from './secrets.js';

/** `slots` are those of each node for job steps, and undefined for batch jobs. */
export function openSlurm(
  options: SlurmOptions,
  context: RuntimeContext,
  slots = slotsOf(options),
): Promise<CallInCluster> {
  const secrets = secretsToPass(options.extraArgs, slots ? 'ALL' : process.env.SBATCH_EXPORT);
  return openCallIn(options, { ...context, env: { ...secrets, ...context.env } }, async (reports) =>
    slots
      ? new JobSteps(options, reports, slots, await gpusToAskFor(options.extraArgs))
      : new BatchJobs(options, reports),
  );
}

/** Starts one batch job, or one step on each node. */
export function checkSlurm(options: SlurmOptions, context: RuntimeContext): Promise<Check[]> {
  const slots = slotsOf(options)?.map(() => 1);
  return checkCallIn((own) => openSlurm(options, own, slots), context, {
    host: 'slurm',
    unit: 'job',
    count: slots?.length,
    endedFix: LOOK_UP,
    lateFix: '`squeue --start` says why; try another partition',
  });
}

function slotsOf({ mode }: SlurmOptions): number[] | undefined {
  const inSteps = mode === undefined ? isInAllocation(process.env) : mode === 'steps';
  return inSteps ? allocatedSlots(process.env) : undefined;
}
