import type { ErrorReport } from '#api/report.js';
import type { SweepEnd } from './records.js';

interface Standing {
  runId: string;
  status: string;
  endedBy?: SweepEnd;
  error?: ErrorReport;
  trials?: readonly { status: string }[];
}

/** The words of the imru command that takes a sweep or a pipeline further, if one is needed and can. */
export function wayOn({ runId, status, endedBy, error, trials = [] }: Standing): (string | number)[] | undefined {
  // A resume keeps the definition that is at fault.
  if (error?.code === 'BAD_PARAMS') return undefined;
  if (status === 'succeeded' || status === 'running' || endedBy === 'grid' || endedBy === 'space') return undefined;
  const resume = ['resume', runId];
  if (endedBy === 'maxTrials') return [...resume, '--max-trials', 2 * trials.length];
  if (endedBy !== 'maxFailedTrials') return resume;
  return [...resume, '--max-failed-trials', 2 * trials.filter((trial) => trial.status === 'failed').length];
}
