import { fileURLToPath } from 'node:url';
import { badOption } from '#api/errors.js';
import type { Runtime } from '#driver';
import { resolvePath } from '#disk/paths.js';
import { unlessCancelled } from '#driver/cancel.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf, newRunId } from '#store/run-names.js';
import type { Limits } from '#store/workflow/records.js';
import { trialsCsv } from '#store/workflow/trials-csv.js';
import { dataOf } from '../algorithms.js';
import { openSource, refuse } from '../definition/source.js';
import { failureOf, unlessFailed } from '../failure.js';
import { Manager } from '../manager.js';
import { SWEEP_RULES, checkWorkflowOptions } from '../options.js';
import { exists } from '../objects.js';
import { checkTarget, saveResult, saveText } from '../results.js';
import { Runner } from '../runner.js';
import type { SweepDefinition, SweepExports, SweepOptions, SweepReport, WorkflowResumeOptions } from '../types.js';
import { loadSweep } from './load.js';
import { storeSweep } from './stored.js';
import { Trials } from './trials.js';
import type { SweepPlan } from './trials.js';

type Succeeded<Params> = SweepReport<Params> & { best: { value: number } };

/**
 * Searches a job's parameters, given a definition or the path of its YAML or JSON file. It rejects with a
 * `WorkflowFailedError` when the sweep is refused, fails or is cancelled. It installs no signal handler, never exits and
 * prints nothing.
 */
export async function sweep<Params = unknown>(
  definition: SweepDefinition<Params> | string | URL,
  options: SweepOptions = {},
): Promise<Succeeded<Params>> {
  const runId = options.runId ?? newRunId();
  const report = await start(runId, definition, options).catch((error: unknown) => refusedSweep(runId, error));
  return unlessFailed(report) as Succeeded<Params>;
}

export function refusedSweep(runId: string, error: unknown): SweepReport {
  return { runId, ...failureOf(error), best: null, trials: [] };
}

async function start(runId: string, definition: unknown, options: SweepOptions): Promise<SweepReport> {
  const runtime = checkWorkflowOptions(options, SWEEP_RULES);
  const folder = new RunFolder(homeOf(options.home), runId);
  folder.refuseExisting();
  const source = openSource(definition, options.cwd);
  const { job, search: written } = await unlessCancelled(loadSweep(source), options.signal);
  const search = {
    ...written,
    seed: options.seed ?? written.seed,
    partitions: options.partitions ?? written.partitions,
  };
  const plan = { job, search, cwd: source.folder };
  for (const { field, path, isGlob } of dataOf(job, search, plan.cwd)) {
    if (!isGlob && !(await exists(path))) throw refuse(source, field, `there is no file or folder ${path}`);
  }
  await checkExports(options, plan, source.file);
  const release = await storeSweep(
    folder,
    { source, job, search },
    { options, runtime, exports: absoluteExports(options) },
  );
  return driveSweep(folder, release, plan, options, runtime);
}

/** As they are stored with the sweep, which may be resumed from another directory. */
export function absoluteExports({ out, csv }: SweepExports): SweepExports {
  return { out: out && resolvePath('.', out), csv: csv && resolvePath('.', csv) };
}

export async function checkExports(
  { out, csv }: SweepExports,
  { job, search, cwd }: SweepPlan,
  file?: string,
): Promise<void> {
  const data = dataOf(job, search, cwd).map(({ path }) => path);
  const inputs = [fileURLToPath(job.module), ...data, ...(file ? [file] : [])];
  if (out !== undefined) await checkTarget('--out', resolvePath('.', out), inputs);
  if (csv !== undefined) await checkTarget('--csv', resolvePath('.', csv), inputs);
  if (out && csv && resolvePath('.', out) === resolvePath('.', csv))
    throw badOption('--out and --csv name one file; give each its own');
}

/** The limits among the options replace those that the sweep last had. */
export function driveSweep(
  folder: RunFolder,
  release: () => void,
  plan: SweepPlan,
  { out, csv, maxTrials, maxFailedTrials, ...options }: WorkflowResumeOptions,
  runtime: Runtime,
): Promise<SweepReport> {
  return Manager.hold(folder, release, options, (manager) => {
    const { trials } = manager.journal;
    const last: Limits = manager.journal.limits ?? plan.search;
    if (maxTrials !== undefined && maxTrials < trials.length) {
      throw badOption(`--max-trials counts all trials, and ${trials.length} have started; give at least that many`);
    }
    if (manager.journal.startedAt !== undefined && manager.journal.ending?.status !== 'succeeded') {
      folder.amend(absoluteExports({ out, csv }));
    }
    const search = {
      ...plan.search,
      maxTrials: maxTrials ?? last.maxTrials,
      maxFailedTrials: maxFailedTrials ?? last.maxFailedTrials,
    };
    return Runner.hold(options, runtime, manager, (runner) =>
      new Trials(manager, runner, { ...plan, search }).run(async (bestRun) => {
        if (csv !== undefined) await saveText(csv, trialsCsv({ search, trials }));
        if (out !== undefined && bestRun) await saveResult(out, await bestRun());
      }),
    );
  });
}
