import type { ChildProcess } from 'node:child_process';
import { fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { CodedError } from '#api/errors.js';
import type { ErrorReport, LogEvent } from '#api/report.js';
import { encodeValue } from '#engine/codec.js';
import type { Plan } from '#engine/plan.js';
import type { PreparedJob } from './bundle/prepare-job.js';
import { unlessCancelled } from './cancel.js';
import type { RunOptions } from './options.js';

export interface PlanRequest {
  code: string;
  module: string;
  name: string;
  /** Encoded `PlanOptions`. */
  options: Uint8Array;
}

export type PlanReply = { logs: LogEvent[] } & ({ plan: Plan } | { error: ErrorReport });

/** An error that the planner has reported already. */
export class PlanRefused extends Error {
  constructor(readonly error: ErrorReport) {
    super(error.message);
  }
}

/**
 * Plans one job in a process of its own, as a job's `plan` reads relative paths and this one's directory is not ours to
 * change. The process stays, with what later plans may reuse. It takes one plan at a time, so that a cancel can kill it.
 */
export class PlannerProcess {
  private running?: { child: ChildProcess; ended: Promise<string> };
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly cwd: string) {}

  async plan(
    { job, module, bundle }: PreparedJob,
    given: RunOptions<unknown>,
    onLog: (event: LogEvent) => void,
  ): Promise<Plan> {
    const { params, partitions, seed, signal } = given;
    const options = encodeValue({ params, partitions, seed }, 'options');
    const asked = this.turn.then(() => this.ask({ code: bundle.code, module, name: job.name, options }, signal));
    this.turn = asked.catch(() => {});
    const reply = await unlessCancelled(asked, signal);
    for (const event of reply.logs) onLog(event);
    if ('error' in reply) throw new PlanRefused(reply.error);
    return reply.plan;
  }

  /** Once the plans that it was given are made. */
  async close(): Promise<void> {
    await this.turn;
    await this.kill();
  }

  private async ask(request: PlanRequest, signal: AbortSignal | undefined): Promise<PlanReply> {
    signal?.throwIfAborted();
    const { child, ended } = (this.running ??= this.start());
    // The executor's closure ends with the reply, while a race against `ended` would keep every plan until the exit.
    const replied = new Promise<PlanReply>((resolve, reject) => {
      const onClose = (): void =>
        void ended.then((cause) =>
          reject(new CodedError('TASK_FAILED', `the job's plan ended its process (${cause})`)),
        );
      child.once('close', onClose).once('message', (reply: PlanReply) => {
        child.off('close', onClose);
        resolve(reply);
      });
    });
    child.send(request);
    try {
      return await unlessCancelled(replied, signal);
    } catch (error) {
      await this.kill();
      throw error;
    }
  }

  private start(): NonNullable<PlannerProcess['running']> {
    const child = fork(new URL('planner.js', import.meta.url), {
      cwd: existsSync(this.cwd) ? this.cwd : undefined,
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    let problem: string | undefined;
    child.on('error', ({ message }) => (problem ??= message));
    const ended = new Promise<string>((resolve) => {
      child.on('close', (code, killer) => {
        this.running = undefined;
        resolve(problem ?? killer ?? `exit code ${code}`);
      });
    });
    return { child, ended };
  }

  private async kill(): Promise<void> {
    this.running?.child.kill('SIGKILL');
    await this.running?.ended;
  }
}
