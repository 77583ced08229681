import { JobFailedError } from '#api/errors.js';
import { algorithmOf } from '#api/job.js';
import type { Job } from '#api/job.js';
import type { Report } from '#api/report.js';
import { cancelled, noCounts, refusal, unstarted } from '#engine/failure.js';
import { callListener } from '#engine/listener.js';
import { parseFault } from '#protocol/faults.js';
import type { Fault } from '#protocol/faults.js';
import { currentPlatform } from '#protocol/launch.js';
import type { UntimedEvent } from '#store/events.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf, newRunId } from '#store/run-names.js';
import { prepareJob } from './bundle/prepare-job.js';
import type { PreparedJob } from './bundle/prepare-job.js';
import { unlessCancelled } from './cancel.js';
import { RUN_RULES, checkOptions, settingsOf } from './options.js';
import type { ResumeOptions, RunOptions } from './options.js';
import { PlanRefused } from './planner-process.js';
import { Planning } from './planning.js';
import type { Runtime } from './runtimes/runtime.js';
import { selectRuntime } from './runtimes/select.js';
import { directoryOf } from './shell/configure.js';
import type { LockedRun } from './shell/configure.js';
import { Driver } from './shell/driver.js';
import { Lender } from './shell/lender.js';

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

/** What the runs of a shared fleet have in common. */
export interface Venue {
  lender: Lender;
  planning: Planning;
}

export async function runFrom(
  { prepare, cwd, parent }: Origin,
  options: RunOptions<unknown>,
  venue?: Venue,
): Promise<Report> {
  const runId = options.runId ?? newRunId();
  const logs: UntimedEvent[] = [];
  let prepared: PreparedJob | undefined;
  let created: [LockedRun, release: () => void];
  try {
    checkOptions(options, RUN_RULES);
    const lender = venue?.lender ?? lenderForOne(selectRuntime(options), options, { cwd });
    const planning = venue?.planning ?? new Planning(true);
    const folder = new RunFolder(homeOf(options.home), runId);
    folder.refuseExisting();
    prepared = await unlessCancelled(prepare(), options.signal);
    const { bundle, module } = prepared;
    const plan = await planning.plan(cwd, prepared, options, (event) => logs.push(event));
    const partitions = plan.parts.length;
    const faults = faultsOf(options, partitions);
    if (options.signal?.aborted) throw cancelled();

    const origin = { job: prepared.job.name, module, createdAt: Date.now(), cwd, parent };
    const record = {
      ...origin,
      algorithm: algorithmOf(prepared.job, module) ?? null,
      runtime: lender.runtime.name,
      platform: currentPlatform(),
      partitions,
      settings: settingsOf(options),
    };
    const past = { counts: noCounts(), loggedRound: -1, fingerprints: {} };
    const release = await folder.create(record, bundle, plan);
    created = [{ folder, record, bundle, plan, past, resumed: false, logBytes: 0, faults, options, lender }, release];
  } catch (error) {
    // The run has failed already, and that is what its caller must hear of.
    for (const event of logs) void callListener(options.onEvent, { ...event, time: Date.now() }, () => {});
    const refused =
      error instanceof PlanRefused ? new JobFailedError(unstarted(runId, error.error)) : refusal(runId, error);
    refused.report.error = prepared?.stacks.report(refused.report.error!) ?? refused.report.error;
    throw refused;
  }
  return driveAndRelease(...created, logs);
}

/** The fleet of a run that was given none. It opens when the run is stored, and closes with it. */
export function lenderForOne(runtime: Runtime, options: ResumeOptions, record: { cwd: string }): Lender {
  return new Lender(runtime, { ...options, once: true, cwd: directoryOf(record) });
}

export function faultsOf({ fault = [] }: ResumeOptions, partitions: number): Fault[] {
  return [fault].flat().map((spec) => parseFault(spec, partitions));
}

export async function driveAndRelease(
  locked: LockedRun,
  release: () => void,
  earlier: UntimedEvent[],
): Promise<Report> {
  let report: Report;
  try {
    report = await new Driver(locked).drive(earlier);
  } catch (error) {
    throw refusal(locked.folder.runId, error);
  } finally {
    letGo(locked.folder, release, locked.options);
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
