import { randomBytes } from 'node:crypto';
import type { ProcessId } from '#protocol/launch.js';
import { problemOfExit } from '../../deploy/problems.js';
import { listJobs, runCommand, startJanitor } from './commands.js';
import { refusal } from './launcher.js';
import type { Launcher, Reports } from './launcher.js';
import type { SlurmOptions } from './options.js';

const FIRST_POLL_MS = 2000;
const SLOWEST_POLL_MS = 60_000;
/** Slurm has many more states for a job that is not over. */
const OVER = /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT)/;

/** Outside an allocation: a batch job for each evaluator, submitted one at a time. */
export class BatchJobs implements Launcher {
  readonly evaluators = 4;
  private readonly name = `imru-${randomBytes(4).toString('hex')}`;
  private readonly janitor = startJanitor(this.name);
  private readonly jobs = new Map<ProcessId, string>();
  private readonly awaited = new Set<ProcessId>();
  private work = Promise.resolve();
  private poll?: NodeJS.Timeout;
  private pollMs = FIRST_POLL_MS;
  private lastNotice?: string;
  private closed = false;

  constructor(
    private readonly options: SlurmOptions,
    private readonly reports: Reports,
  ) {}

  start(id: ProcessId, script: string): void {
    this.awaited.add(id);
    this.enqueue(async () => {
      if (!this.awaited.has(id)) return;
      const { partition, account, time, memory: mem, extraArgs = [] } = this.options;
      const settings = Object.entries({ partition, account, time, mem }).filter(([, value]) => value !== undefined);
      const given = [...settings.map(([name, value]) => `--${name}=${value}`), ...extraArgs];
      // imru resubmits by itself, as a new launch. The name comes last, since jobs are found and cancelled by it.
      const usual = ['--parsable', '--nodes=1', '--ntasks=1', '--no-requeue', '--output=/dev/null'];
      const args = [...usual, ...given, `--job-name=${this.name}`];
      const { code, stdout, stderr } = await runCommand('sbatch', args, { input: script, hold: this.janitor.leash });
      // While others are in the queue, a refusal is a limit on their number, and the run can do with fewer.
      if (code !== 0) return this.reports.onEnd(id, this.jobs.size > 0 ? stderr : refusal('sbatch', given, stderr));
      this.jobs.set(id, /^\d+/m.exec(stdout)?.[0] ?? '');
      this.schedulePoll(FIRST_POLL_MS);
    });
  }

  arrived(id: ProcessId): void {
    this.awaited.delete(id);
  }

  cancel(id: ProcessId): void {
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
    await this.janitor.cancelAll();
  }

  private enqueue(action: () => Promise<void>): void {
    this.work = this.work.then(() => (this.closed ? undefined : action()));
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
      if (job && !OVER.test(job.state)) continue;
      const problem = job && problemOfExit(`${job.node} (Slurm job ${jobId})`, job.exitCode);
      this.reports.onEnd(id, problem ?? `Slurm job ${jobId} ended as ${job?.state ?? 'unknown'}`);
    }
    const notice = `${reasons.length} of imru's jobs wait in Slurm's queue (${[...new Set(reasons)].join(', ')})`;
    if (reasons.length > 0 && notice !== this.lastNotice) {
      this.reports.warn(`${notice}; --min-evaluators lets a run start with fewer`);
    }
    this.lastNotice = notice;
    this.schedulePoll(Math.min(2 * this.pollMs, SLOWEST_POLL_MS));
  }
}
