import { badOption } from '#api/errors.js';
import type { CodedError } from '#api/errors.js';

const OWN = ['params', 'partitions', 'seed', 'data', 'roundLimit', 'signal', 'onEvent'];

/** They mean nothing without processes, but are let through, so that one object can serve `run` and `runInProcess`. */
const OF_RUN =
  `evaluators minEvaluators spares maxRetries retryWindowMs recoverUpdate maxFailedFraction heartbeatTimeoutMs
  roundTimeoutMs checkpointIntervalMs memoryMb chunkBytes fanOut sharedMemory balance allowMixedPlatforms trace runtime hosts
  hostfile sshConfig slurm slurmMode slurmPartition slurmAccount slurmTime slurmMemory slurmArg kubernetes k8sNamespace
  k8sImage k8sPodTemplate remoteNode interface driverAddress portRange encryption fault env home keep runId resume`.split(
    /\s+/,
  );

export function checkInProcessOptions(options: { roundLimit?: number }): CodedError | undefined {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || OWN.includes(name) || OF_RUN.includes(name)) continue;
    return badOption(`unknown option "${name}"; runInProcess takes ${OWN.join(', ')}`);
  }
  const { roundLimit = 1 } = options;
  if (Number.isInteger(roundLimit) && roundLimit >= 1) return undefined;
  return badOption(`roundLimit must be a whole number of at least 1, not ${String(roundLimit)}`);
}
