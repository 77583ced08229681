import { fork } from 'node:child_process';
import { CodedError } from '#api/errors.js';
import type { ErrorReport, LogEvent } from '#api/report.js';
import { encodeValue } from '#engine/codec.js';
import { cancelled } from '#engine/failure.js';
import type { Plan } from '#engine/plan.js';
import type { PreparedJob } from './bundle/prepare-job.js';
import type { RunOptions } from './options.js';

export interface PlanRequest {
  code: string;
  module: string;
  name: string;
  /** Encoded `PlanOptions`. */
  options: Uint8Array;
}

export type PlanReply = { logs: LogEvent[] } & ({ plan: Plan } | { error: ErrorReport });

/** Plans in a process of its own, as a job's `plan` reads relative paths and this one's directory is not ours to change. */
export function planElsewhere(
  cwd: string,
  { job, module, bundle }: PreparedJob,
  { params, partitions, seed, signal }: RunOptions<unknown>,
): Promise<PlanReply> {
  const options = encodeValue({ params, partitions, seed }, 'options');
  const child = fork(new URL('planner.js', import.meta.url), {
    cwd,
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    signal,
    killSignal: 'SIGKILL',
  });
  return new Promise((resolve, reject) => {
    let reply: PlanReply | undefined;
    let problem: string | undefined;
    child.on('message', (message: PlanReply) => {
      reply = message;
      child.kill('SIGKILL');
    });
    child.on('error', ({ message }) => (problem ??= message));
    child.on('close', (code, killer) => {
      if (reply) return resolve(reply);
      const cause = problem ?? killer ?? `exit code ${code}`;
      reject(
        signal?.aborted ? cancelled() : new CodedError('TASK_FAILED', `the job's plan ended its process (${cause})`),
      );
    });
    child.send({ code: bundle.code, module, name: job.name, options } satisfies PlanRequest);
  });
}
