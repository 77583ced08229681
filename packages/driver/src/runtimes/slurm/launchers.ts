import { randomBytes } from 'node:crypto';
import { CodedError } from '#api/errors.js';
import type { EvaluatorId } from '#protocol/messages.js';
import { problemOfExit } from '../../deploy/problems.js';
import { shellQuote } from '../../deploy/shell-quote.js';
import type { RuntimeContext } from '../runtime.js';
import { cancelWhenDone, listJobs, runCommand, startCommand } from './commands.js';
import type { SlurmOptions } from './slurm.js';

/** One way to have Slurm run a shell script for each evaluator. */
export interface Launcher {
  start(id: EvaluatorId, script: string, isUpdate: boolean): void;
  /** Its agent has called in, so Slurm need not be asked about it any more. */
  arrived(id: EvaluatorId): void;
  cancel(id: EvaluatorId): void;
  close(): Promise<void>;
}

export type Reports = Pick<RuntimeContext, 'warn' | 'onFatal'> & {
  /** Its job or step is over. */
  onEnd(id: EvaluatorId, reason: string): void;
};

/** A shell script that feeds JavaScript to Node. The driver's own Node is preferred, as its bits are known to match. */
export function shellScript(javascript: string, remoteNode: string | undefined): string {
  const end = `END_${randomBytes(8).toString('hex')}`;
  const choice =
    remoteNode === undefined
      ? `n=${shellQuote(process.execPath)}; [ -x "$n" ] || n=node`
      : `n=${shellQuote(remoteNode)}`;
  return `#!/bin/sh\n${choice}\nexec "$n" - <<'${end}'\n${javascript}\n${end}\n`;
}

export function sbatchArgs({ partition, account, time, memory, extraArgs = [] }: SlurmOptions): string[] {
  const settings = Object.entries({ partition, account, time, mem: memory });
  const given = settings.flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));
  // imru resubmits by itself, as a new launch.
  return ['--parsable', '--nodes=1', '--ntasks=1', '--no-requeue', '--output=/dev/null', ...given, ...extraArgs];
}

export function refusedBySlurm(args: string[], stderr: string): CodedError {
  const fix = /cannot be run/.test(stderr)
    ? "run imru where Slurm's commands are on the PATH"
    : 'mend --slurm-partition, --slurm-account, --slurm-time, --slurm-memory or --slurm-arg (`sinfo` lists the partitions)';
  return new CodedError('LAUNCH_FAILED', `Slurm refused ${args.join(' ')}: ${stderr}; ${fix}`);
}

const FIRST_POLL_MS = 2000;
const SLOWEST_POLL_MS = 60_000;
const UNFINISHED = ['PENDING', 'CONFIGURING', 'RUNNING', 'SUSPENDED', 'COMPLETING'];

/** Outside an allocation: a batch job for each evaluator, submitted one at a time. */
export class Batch implements Launcher {
  private readonly name = `imru-${randomBytes(4).toString('hex')}`;
  private readonly cancelAll = cancelWhenDone(this.name);
  private readonly jobs = new Map<EvaluatorId, string>();
  private readonly awaited = new Set<EvaluatorId>();
  private work = Promise.resolve();
  private everAccepted = false;
  private poll?: NodeJS.Timeout;
  private pollMs = FIRST_POLL_MS;
  private lastNotice?: string;
  private closed = false;

  constructor(
    private readonly options: SlurmOptions,
    private readonly reports: Reports,
  ) {}

  start(id: EvaluatorId, script: string): void {
    this.awaited.add(id);
    this.enqueue(async () => {
      if (!this.awaited.has(id)) return;
      const args = sbatchArgs(this.options);
      // The name comes last, since jobs are found and cancelled by it.
      const { code, stdout, stderr } = await runCommand('sbatch', [...args, `--job-name=${this.name}`], script);
      if (code !== 0)
        return this.everAccepted ? this.end(id, stderr) : this.reports.onFatal(refusedBySlurm(args, stderr));
      this.everAccepted = true;
      this.jobs.set(id, /^\d+/m.exec(stdout)?.[0] ?? '');
      this.schedulePoll(FIRST_POLL_MS);
    });
  }

  arrived(id: EvaluatorId): void {
    this.awaited.delete(id);
  }

  cancel(id: EvaluatorId): void {
    this.awaited.delete(id);
    this.enqueue(async () => {
      const job = this.jobs.get(id);
      if (job && this.jobs.delete(id)) await runCommand('scancel', ['--quiet', job]);
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.poll);
    await this.work;
    await this.cancelAll();
  }

  private enqueue(step: () => Promise<void>): void {
    this.work = this.work.then(() => (this.closed ? undefined : step()));
  }

  private end(id: EvaluatorId, reason: string): void {
    this.awaited.delete(id);
    this.reports.onEnd(id, reason);
  }

  private schedulePoll(delayMs: number): void {
    clearTimeout(this.poll);
    this.pollMs = delayMs;
    if (!this.closed) this.poll = setTimeout(() => this.enqueue(() => this.checkQueue()), delayMs);
  }

  /** Only while some job has yet to call in, and ever more rarely. */
  private async checkQueue(): Promise<void> {
    if (this.awaited.size === 0) return;
    const queue = await listJobs(this.name);
    const reasons: string[] = [];
    for (const id of queue ? this.awaited : []) {
      const jobId = this.jobs.get(id);
      if (jobId === undefined) continue;
      const job = queue!.get(jobId);
      if (job?.state === 'PENDING') reasons.push(job.reason);
      if (job && UNFINISHED.includes(job.state)) continue;
      const problem = job && problemOfExit(`the node of Slurm job ${jobId}`, job.exitCode);
      if (problem) this.reports.onFatal(problem);
      else this.end(id, `Slurm job ${jobId} ended as ${job?.state ?? 'unknown'}`);
    }
    const notice = `${reasons.length} evaluators wait in Slurm's queue (${[...new Set(reasons)].join(', ')})`;
    if (reasons.length > 0 && notice !== this.lastNotice)
      this.reports.warn(`${notice}; --min-evaluators lets a job start with fewer`);
    this.lastNotice = notice;
    this.schedulePoll(Math.min(2 * this.pollMs, SLOWEST_POLL_MS));
  }
}

/** Inside an allocation: a job step for each evaluator. Slurm starts one as soon as a CPU is free for it. */
export class Steps implements Launcher {
  private readonly steps = new Map<EvaluatorId, ReturnType<typeof startCommand>>();
  private anyArrived = false;

  constructor(
    private readonly options: SlurmOptions,
    private readonly reports: Reports,
  ) {}

  start(id: EvaluatorId, script: string, isUpdate: boolean): void {
    // --mem=0 shares the job's memory, all of which a step would otherwise claim. The update evaluator mostly waits.
    const share = ['--exact', `--mem=${this.options.memory ?? 0}`, ...(isUpdate ? ['--overlap'] : [])];
    const args = ['--nodes=1', '--ntasks=1', '--job-name=imru-evaluator', ...share, ...(this.options.extraArgs ?? [])];
    const step = startCommand('srun', [...args, 'sh', '-c', 'eval "$(cat)"'], script);
    this.steps.set(id, step);
    void step.finished.then(({ code, stderr }) => {
      if (!this.steps.delete(id)) return;
      const refused = !this.anyArrived && /cannot be run|Unable to|unrecognized option|[Ii]nvalid/.test(stderr);
      const problem =
        problemOfExit('a Slurm node', code, stderr) ?? (refused ? refusedBySlurm(args, stderr) : undefined);
      if (problem) this.reports.onFatal(problem);
      else this.reports.onEnd(id, stderr || `srun exited with code ${code}`);
    });
  }

  arrived(): void {
    this.anyArrived = true;
  }

  cancel(id: EvaluatorId): void {
    this.steps.get(id)?.child.kill('SIGTERM');
  }

  async close(): Promise<void> {
    const steps = [...this.steps.values()];
    this.steps.clear();
    for (const { child } of steps) child.kill('SIGTERM');
    await Promise.all(steps.map(({ finished }) => finished));
  }
}
