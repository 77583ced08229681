import type { ProcessId } from '#protocol/launch.js';
import type { Ending, Launcher, Reports } from '../../deploy/call-in/launcher.js';
import { problemOfExit } from '../../deploy/problems.js';
import { LOOK_UP, PATIENCE, allowanceFor, backoffMs, endingOfSignal, endingOfState, refusal } from './causes.js';
import { finish } from './commands.js';
import type { Command } from './commands.js';
import type { SlurmOptions } from './options.js';
import { Queue, parseJob } from './queue.js';
import type { Job } from './queue.js';
import { jobScript } from './script.js';

const FIRST_POLL_MS = 2000;
const SLOWEST_POLL_MS = 60_000;
/** How long the end of a run waits for an `sbatch` that is under way, so that its job is cancelled too. */
const LAST_SUBMISSION_MS = 5000;
/** Slurm has many more states for a job that is not over. */
const OVER = /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT)/;

/** A batch job for each evaluator, submitted one at a time. */
export class BatchJobs implements Launcher {
  readonly evaluators = 4;
  private readonly queue = new Queue();
  private readonly settings: string[];
  /** The launches that have not been cancelled. */
  private readonly wanted = new Set<ProcessId>();
  private readonly unsent = new Set<ProcessId>();
  private readonly jobs = new Map<ProcessId, Job>();
  /** The jobs that have yet to call in. */
  private readonly awaited = new Map<ProcessId, Job>();
  /** Slurm gets one request at a time. */
  private work = Promise.resolve();
  private submission?: Command;
  /** The next submission, if one is due or waits out a refusal. */
  private next?: NodeJS.Timeout;
  private refusals = 0;
  private anyAccepted = false;
  private poll?: NodeJS.Timeout;
  private pollMs = FIRST_POLL_MS;
  private readonly notices = { refused: '', pending: '' };
  private closed = false;

  constructor(
    private readonly options: SlurmOptions,
    private readonly reports: Reports,
  ) {
    const { partition, account, time, memory: mem, extraArgs = [] } = options;
    const given = Object.entries({ partition, account, time, mem }).filter(([, value]) => value !== undefined);
    this.settings = [...given.map(([name, value]) => `--${name}=${value}`), ...extraArgs];
  }

  start(id: ProcessId): void {
    this.wanted.add(id);
    this.unsent.add(id);
    if (this.refusals >= PATIENCE) this.reports.onDelay(id);
    if (!this.next) this.scheduleSubmission(0);
  }

  /** An `sbatch` that timed out may have submitted its job all the same. */
  arrived(id: ProcessId): void {
    this.unsent.delete(id);
    this.awaited.delete(id);
  }

  async explain(id: ProcessId, seen: Ending): Promise<Ending | undefined> {
    const job = this.jobs.get(id);
    const signalled = endingOfSignal(seen);
    if (signalled || !job || !seen.withHost) return signalled;
    const status = (await this.queue.list(job.cluster))?.get(job.id);
    return status && endingOfState(job.id, status);
  }

  cancel(id: ProcessId): void {
    this.wanted.delete(id);
    this.arrived(id);
    const job = this.jobs.get(id);
    if (!job) return;
    this.jobs.delete(id);
    this.enqueue(() => this.queue.cancel(job));
    // That makes room under a submit limit.
    if (this.refusals > 0) this.scheduleSubmission(backoffMs(1));
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.poll);
    clearTimeout(this.next);
    if (this.submission) await finish(this.submission, LAST_SUBMISSION_MS);
    await Promise.all([this.queue.cancelAll(), this.work]);
  }

  private enqueue(action: () => Promise<void>): void {
    this.work = this.work.then(() => (this.closed ? undefined : action()));
  }

  private scheduleSubmission(delayMs: number): void {
    clearTimeout(this.next);
    if (!this.closed) this.next = setTimeout(() => this.enqueue(() => this.submitNext()), delayMs);
  }

  private async submitNext(): Promise<void> {
    const [id] = this.unsent;
    if (id === undefined) {
      [this.next, this.refusals] = [undefined, 0];
      return;
    }
    this.submission = this.queue.submit(jobScript(id, this.reports.ticket, this.options.remoteNode), this.settings);
    const { code, stdout, stderr } = await finish(this.submission);
    if (this.closed) return;
    if (code !== 0) return this.onRefusal(id, stderr);
    [this.refusals, this.anyAccepted] = [0, true];
    this.scheduleSubmission(0);
    const job = parseJob(stdout);
    const isAwaited = this.unsent.delete(id);
    if (!job) return;
    if (!this.wanted.has(id)) return this.queue.cancel(job);
    this.jobs.set(id, job);
    if (isAwaited) this.awaited.set(id, job);
    this.schedulePoll(FIRST_POLL_MS);
  }

  private onRefusal(id: ProcessId, stderr: string): void {
    if (++this.refusals >= allowanceFor(stderr, this.anyAccepted) && this.jobs.size === 0) {
      this.reports.onEnd(id, refusal('sbatch', this.settings, stderr));
      this.unsent.delete(id);
      return this.scheduleSubmission(backoffMs(1));
    }
    this.notify('refused', `Slurm takes no job for now (${stderr}); imru keeps trying`);
    if (this.refusals === PATIENCE) for (const each of this.unsent) this.reports.onDelay(each);
    this.scheduleSubmission(backoffMs(this.refusals));
  }

  private schedulePoll(delayMs: number): void {
    clearTimeout(this.poll);
    this.pollMs = delayMs;
    if (!this.closed) this.poll = setTimeout(() => this.enqueue(() => this.checkQueue()), delayMs);
  }

  /** Only while some job has yet to call in, and ever more rarely. */
  private async checkQueue(): Promise<void> {
    if (this.awaited.size === 0) return;
    const reasons: string[] = [];
    for (const cluster of new Set([...this.awaited.values()].map((job) => job.cluster))) {
      const statuses = await this.queue.list(cluster);
      for (const [id, job] of statuses ? this.awaited : []) {
        if (job.cluster !== cluster) continue;
        const status = statuses!.get(job.id);
        if (status?.state === 'PENDING') reasons.push(status.reason);
        if (status && !OVER.test(status.state)) continue;
        const cause =
          status &&
          (endingOfState(job.id, status) ?? problemOfExit(`${status.node} (Slurm job ${job.id})`, status.exitCode));
        const reason = `Slurm job ${job.id} ended as ${status?.state ?? 'unknown'}`;
        this.reports.onEnd(id, cause ?? { reason, advice: LOOK_UP });
      }
    }
    const waiting = `${reasons.length} of imru's jobs wait in Slurm's queue (${[...new Set(reasons)].join(', ')})`;
    this.notify('pending', reasons.length > 0 ? `${waiting}; --min-evaluators lets a run start with fewer` : '');
    this.schedulePoll(Math.min(2 * this.pollMs, SLOWEST_POLL_MS));
  }

  private notify(topic: keyof BatchJobs['notices'], message: string): void {
    if (message && message !== this.notices[topic]) this.reports.warn(message);
    this.notices[topic] = message;
  }
}
