// The reasons for which the driver ends a run without using up its retries.
import type { ErrorReport } from '#api/report.js';
import { reportFailure } from '#engine/failure.js';
import type { Failure } from '#engine/failure.js';
import type { Hello } from '#protocol/messages.js';
import { describeCause } from './causes.js';
import type { Cause } from './causes.js';
import { MAX_FAILED_LAUNCHES } from './pool.js';

export function brokenJob(host: string, failure: Failure): ErrorReport {
  return { ...reportFailure(`the job's module on ${host}`, failure), code: 'BAD_JOB' };
}

export function updateLost(cause: Cause): ErrorReport {
  const fix = 'resume the run, or leave out --no-recover-update';
  return { code: 'UPDATE_LOST', message: `${describeCause(cause)}, and recovery of the update task is off; ${fix}` };
}

export function tooManyFailures(failed: number, evaluators: number, last: Cause): ErrorReport {
  const what = `${failed} of ${evaluators} evaluators failed in one attempt, more than --max-failed-fraction allows`;
  return { code: 'TOO_MANY_FAILURES', message: `${what}; the last: ${describeCause(last)}` };
}

export function launchFailed(last: Cause): ErrorReport {
  const what = `${MAX_FAILED_LAUNCHES} launches in a row failed, and too few evaluators are left to go on`;
  const { advice, resumeWith } = last;
  const message = `${what}; the last: ${describeCause(last)}; ${advice}`;
  return { code: 'LAUNCH_FAILED', message, ...(resumeWith && { resumeWith }) };
}

export function otherPlatform({ host, platform }: Pick<Hello, 'host' | 'platform'>, expected: string): ErrorReport {
  const message =
    `${host} has ${platform}, but the run began with ${expected}, so the result's last bits could differ; ` +
    'use the same Node version and architecture, or pass --allow-mixed-platforms';
  return { code: 'VERSION_MISMATCH', message };
}
