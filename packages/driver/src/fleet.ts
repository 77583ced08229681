import { isDeepStrictEqual } from 'node:util';
import { badOption } from '#api/errors.js';
import type { Job } from '#api/job.js';
import type { Report } from '#api/report.js';
import { refusal } from '#engine/failure.js';
import { JobTimers } from '#engine/job-timers.js';
import { cachingBundler } from './bundle/bundle-cache.js';
import { prepareJob } from './bundle/prepare-job.js';
import { onAbort } from './cancel.js';
import type { Venue } from './drive.js';
import { FLEET_RULES, PROCESS_OPTIONS, checkOptions, settingsOf } from './options.js';
import type { FleetOptions, ResumeOptions, RunOptions } from './options.js';
import { Planning } from './planning.js';
import { resumeOn } from './resume.js';
import { runFrom } from './run.js';
import type { Origin } from './run.js';
import type { Cluster } from './runtimes/runtime.js';
import { selectRuntime } from './runtimes/select.js';
import { Lender } from './shell/lender.js';

/** Evaluators, and the data that they have loaded, for many runs. */
export interface Fleet extends AsyncDisposable {
  /** How many mapper evaluators its runs share. */
  readonly evaluators: number;
  /** As `run`, to the same bits. Runs may overlap. */
  run<Params = Record<string, unknown>, Result = unknown>(
    job: Job<Params, Result> | string | URL,
    options?: RunOptions<NoInfer<Params>>,
  ): Promise<Report<Result>>;
  /** As `resume`, for any stored run. */
  resume<Result = unknown>(runId: string, options?: ResumeOptions): Promise<Report<Result>>;
  /** Cancels the runs that are left. Nothing of the fleet is on any host when it resolves. */
  close(): Promise<void>;
}

/**
 * Opens the runtime and starts its evaluators, without waiting for them. It rejects with a `JobFailedError`, as a run
 * would that could not start. An open fleet keeps this process alive.
 */
export function openFleet(options: FleetOptions = {}): Promise<Fleet> {
  return SharedFleet.open(options).catch((error: unknown) => Promise.reject(refusal('', error)));
}

export class SharedFleet implements Fleet {
  readonly evaluators: number;
  readonly hostSlots?: number;
  private readonly bundler = cachingBundler();
  private readonly planning = new Planning(false);
  private readonly runs = new Map<AbortController, Promise<unknown>>();
  private closing?: Promise<void>;

  private constructor(
    private readonly options: FleetOptions,
    private readonly lender: Lender,
    cluster: Cluster,
  ) {
    this.evaluators = options.evaluators ?? cluster.evaluators;
    this.hostSlots = cluster.hostSlots;
  }

  /** Unless it is to be `warm`, processes start only as runs need them. */
  static async open(options: FleetOptions, { warm = true } = {}): Promise<SharedFleet> {
    checkOptions(options, FLEET_RULES);
    const lender = new Lender(selectRuntime(options), { ...options, once: false, cwd: process.cwd() });
    try {
      const cluster = await lender.open(options.signal ?? new AbortController().signal);
      if (warm) lender.warmUp();
      return new SharedFleet({ ...options }, lender, cluster);
    } catch (error) {
      await lender.close();
      throw error;
    }
  }

  run<Params = Record<string, unknown>, Result = unknown>(
    job: Job<Params, Result> | string | URL,
    options: RunOptions<NoInfer<Params>> = {},
  ): Promise<Report<Result>> {
    // A job that is given by its path is evaluated in this process too.
    const timers = new JobTimers();
    const tools = { bundler: this.bundler, timers: timers.functions };
    const origin = { prepare: () => prepareJob(job, undefined, tools), cwd: process.cwd() };
    return this.runFrom(origin, options).finally(() => timers.clear()) as Promise<Report<Result>>;
  }

  runFrom(origin: Origin, options: RunOptions<unknown>): Promise<Report> {
    return this.admit(options.runId ?? '', options, (own, venue) => runFrom(origin, own, venue));
  }

  resume<Result = unknown>(runId: string, options: ResumeOptions = {}): Promise<Report<Result>> {
    return this.admit(runId, options, (own, venue) => resumeOn(runId, own, { venue })) as Promise<Report<Result>>;
  }

  close(): Promise<void> {
    return (this.closing ??= this.windDown());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  private async windDown(): Promise<void> {
    for (const canceller of this.runs.keys()) canceller.abort();
    await Promise.allSettled(this.runs.values());
    await Promise.all([this.planning.close(), this.lender.close()]);
  }

  private async admit<Options extends ResumeOptions>(
    runId: string,
    given: Options,
    drive: (options: Options, venue: Venue) => Promise<Report>,
  ): Promise<Report> {
    try {
      this.check(given);
    } catch (error) {
      throw refusal(runId, error);
    }
    const { evaluators, ...defaults } = settingsOf(this.options);
    const { home, keep } = this.options;
    const stated = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) as Options;
    const canceller = new AbortController();
    const cancel = (): void => canceller.abort();
    const stopListening = onAbort(given.signal, cancel);
    if (given.signal?.aborted) cancel();
    const { lender, planning } = this;
    const running = drive({ ...defaults, home, keep, ...stated, signal: canceller.signal }, { lender, planning });
    this.runs.set(canceller, running);
    try {
      return await running;
    } finally {
      this.runs.delete(canceller);
      stopListening();
    }
  }

  private check(given: ResumeOptions): void {
    if (this.closing) throw badOption('the fleet is closed; open another with openFleet()');
    checkOptions({ signal: given.signal }, FLEET_RULES);
    const other = PROCESS_OPTIONS.find(
      (name) => given[name] !== undefined && !isDeepStrictEqual(given[name], this.options[name]),
    );
    if (other) throw badOption(`${other} applies to a fleet's processes, which its runs share; give it to openFleet()`);
  }
}
