import { JobFailedError, badOption } from '#api/errors.js';
import { algorithmOf } from '#api/job.js';
import type { Job } from '#api/job.js';
import type { Report } from '#api/report.js';
import { cancelled, noCounts, refusal, unstarted } from '#engine/failure.js';
import { currentPlatform } from '#protocol/launch.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf, newRunId } from '#store/run-names.js';
import { prepareJob } from './bundle/prepare-job.js';
import type { PreparedJob } from './bundle/prepare-job.js';
import { unlessCancelled } from './cancel.js';
import { driveAndRelease, faultsOf, lenderForOne, tell } from './drive.js';
import type { Venue } from './drive.js';
import { RUN_RULES, checkOptions, settingsOf } from './options.js';
import type { RunOptions } from './options.js';
import { PlanLogs } from './plan-logs.js';
import { PlanRefused } from './planner-process.js';
import { Planning } from './planning.js';
import { resumeOn } from './resume.js';
import { selectRuntime } from './runtimes/select.js';
import { refuseOtherRun } from './same-run.js';
import type { LockedRun } from './shell/configure.js';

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

/** What a sweep, a pipeline or a command decides for a run, beside its options. */
export interface Origin {
  prepare: () => Promise<PreparedJob>;
  cwd: string;
  parent?: string;
  /** Where `imru train` saves the model. */
  out?: string;
}

export async function runFrom(
  { prepare, cwd, parent, out }: Origin,
  options: RunOptions<unknown>,
  venue?: Venue,
): Promise<Report> {
  const runId = options.runId ?? newRunId();
  const logs = new PlanLogs();
  let prepared: PreparedJob | undefined;
  let created: [LockedRun, release: () => void];
  try {
    checkOptions(options, RUN_RULES);
    if (options.resume && options.runId === undefined) {
      throw badOption('resume (--resume) needs a runId (--run-id), by which it finds the run again');
    }
    const lender = venue?.lender ?? lenderForOne(selectRuntime(options), options, { cwd });
    const planning = venue?.planning ?? new Planning(true);
    const folder = new RunFolder(homeOf(options.home), runId);
    if (!options.resume) folder.refuseExisting();
    const ready = (prepared = await unlessCancelled(prepare(), options.signal));
    const { bundle, module } = prepared;
    const makePlan = () => planning.plan(cwd, ready, options, logs.add);
    const isStored = (): boolean => options.resume === true && folder.exists;
    const plan = isStored() ? undefined : await makePlan();
    // Another process with the same run id may have stored the run while the plan was made.
    if (!plan || isStored()) {
      await unlessCancelled(refuseOtherRun(folder, { prepared, options, cwd, plan: makePlan }), options.signal);
      const { runId: _, resume, params, partitions, seed, data, ...settings } = options;
      // Not awaited, so that its error, which has a report already, bypasses the `catch` below.
      return resumeOn(runId, settings, { venue, out });
    }
    const partitions = plan.parts.length;
    const faults = faultsOf(options, partitions);
    if (options.signal?.aborted) throw cancelled();

    const origin = { job: prepared.job.name, module, createdAt: Date.now(), cwd, parent, out };
    const record = {
      ...origin,
      algorithm: algorithmOf(prepared.job, module) ?? null,
      runtime: lender.runtime.name,
      platform: currentPlatform(),
      partitions,
      askedPartitions: options.partitions,
      settings: settingsOf(options),
    };
    const past = { counts: noCounts(), loggedRound: -1, fingerprints: {} };
    const release = await folder.create(record, bundle, plan);
    created = [{ folder, record, bundle, plan, past, resumed: false, logBytes: 0, faults, options, lender }, release];
  } catch (error) {
    for (const event of logs.events) tell(options, event);
    const refused =
      error instanceof PlanRefused ? new JobFailedError(unstarted(runId, error.error)) : refusal(runId, error);
    refused.report.error = prepared?.stacks.report(refused.report.error!) ?? refused.report.error;
    throw refused;
  }
  return driveAndRelease(...created, logs.events);
}
