import { JobFailedError } from '#api/errors.js';
import { algorithmOf } from '#api/job.js';
import type { Job } from '#api/job.js';
import type { ErrorReport, Report } from '#api/report.js';
import { cancelled, noCounts, refusal, unstarted } from '#engine/failure.js';
import { createEventLogger } from '#engine/logging.js';
import { makePlan } from '#engine/plan.js';
import { parseFault } from '#protocol/faults.js';
import type { Fault } from '#protocol/faults.js';
import { currentPlatform } from '#protocol/launch.js';
import type { UntimedEvent } from '#store/events.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf, newRunId } from '#store/run-names.js';
import { prepareJob } from './bundle/prepare-job.js';
import type { PreparedJob } from './bundle/prepare-job.js';
import { RUN_RULES, checkOptions, settingsOf } from './options.js';
import type { ResumeOptions, RunOptions } from './options.js';
import { selectRuntime } from './runtimes/select.js';
import type { OpenRun } from './shell/configure.js';
import { Driver } from './shell/driver.js';

/**
 * Runs a job, given as itself or as its module's path. It rejects with a `JobFailedError` when the run is refused,
 * fails or is cancelled. It installs no signal handler, never exits and prints nothing.
 */
export async function run<Params = Record<string, unknown>, Result = unknown>(
  job: Job<Params, Result> | string | URL,
  options: RunOptions<NoInfer<Params>> = {},
): Promise<Report<Result>> {
  return (await runFrom({ prepare: () => prepareJob(job), cwd: process.cwd() }, options)) as Report<Result>;
}

/** What a sweep or a pipeline decides for a run, beside its options. */
export interface Origin {
  prepare: () => Promise<PreparedJob>;
  cwd: string;
  parent?: string;
}

export async function runFrom({ prepare, cwd, parent }: Origin, options: RunOptions<unknown>): Promise<Report> {
  const runId = options.runId ?? newRunId();
  const logs: UntimedEvent[] = [];
  let prepared: PreparedJob | undefined;
  let opened: [OpenRun, release: () => void];
  try {
    checkOptions(options, RUN_RULES);
    const runtime = selectRuntime(options);
    const folder = new RunFolder(homeOf(options.home), runId);
    folder.refuseExisting();
    prepared = await unlessCancelled(prepare(), options.signal);
    const { bundle, module } = prepared;
    const plan = await planIn(cwd, prepared, options, logs);
    const partitions = plan.parts.length;
    const faults = faultsOf(options, partitions);
    if (options.signal?.aborted) throw cancelled();

    const origin = { job: prepared.job.name, module, createdAt: Date.now(), cwd, parent };
    const record = {
      ...origin,
      algorithm: algorithmOf(prepared.job, module) ?? null,
      runtime: runtime.name,
      platform: currentPlatform(),
      partitions,
      settings: settingsOf(options),
    };
    const past = { counts: noCounts(), loggedRound: -1, fingerprints: {} };
    const release = await folder.create(record, bundle, plan);
    opened = [{ folder, record, bundle, plan, past, resumed: false, logBytes: 0, faults, options, runtime }, release];
  } catch (error) {
    for (const event of logs) options.onEvent?.({ ...event, time: Date.now() });
    const refused = error instanceof PlanRefused ? error.of(runId) : refusal(runId, error);
    refused.report.error = prepared?.stacks.report(refused.report.error!) ?? refused.report.error;
    throw refused;
  }
  return driveAndRelease(...opened, logs);
}

async function planIn(cwd: string, prepared: PreparedJob, options: RunOptions<unknown>, logs: UntimedEvent[]) {
  const { job } = prepared;
  if (cwd === process.cwd() || !(job.data && 'plan' in (job.data.prototype as object))) {
    const logger = createEventLogger((event) => logs.push(event));
    return unlessCancelled(makePlan(job, options, logger), options.signal);
  }
  const { planElsewhere } = await import('./plan-elsewhere.js');
  const reply = await planElsewhere(cwd, prepared, options);
  logs.push(...reply.logs);
  if ('error' in reply) throw new PlanRefused(reply.error);
  return reply.plan;
}

/** An error that another process has reported already. */
class PlanRefused extends Error {
  constructor(private readonly error: ErrorReport) {
    super(error.message);
  }

  of(runId: string): JobFailedError {
    return new JobFailedError(unstarted(runId, this.error));
  }
}

/** The job's own code cannot be stopped in this process, only left behind. */
export function unlessCancelled<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(cancelled());
    signal?.addEventListener('abort', cancel);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', cancel));
    if (signal?.aborted) cancel();
  });
}

export function faultsOf({ fault = [] }: ResumeOptions, partitions: number): Fault[] {
  return [fault].flat().map((spec) => parseFault(spec, partitions));
}

export async function driveAndRelease(open: OpenRun, release: () => void, earlier: UntimedEvent[]): Promise<Report> {
  let report: Report;
  try {
    report = await new Driver(open).drive(earlier);
  } catch (error) {
    throw refusal(open.folder.runId, error);
  } finally {
    letGo(open.folder, release, open.options);
  }
  if (report.status !== 'succeeded') throw new JobFailedError(report as Report<undefined>);
  return report;
}

/** Gives up a run whose lock is held. */
export function letGo(folder: RunFolder, release: () => void, { keep }: ResumeOptions): void {
  try {
    if (keep === false) folder.remove();
    else release();
  } catch {
    // A folder that cannot be tidied must not cost the caller the run's report. Its lock ends with this process.
  }
}
