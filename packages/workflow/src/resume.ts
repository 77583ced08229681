import { badOption } from '#api/errors.js';
import { lock, withStoredSettings } from '#driver/resume.js';
import { unlessCancelled } from '#driver/cancel.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import type { RunRecord } from '#store/run-record.js';
import { Journal } from '#store/workflow/journal.js';
import { unlessFailed } from './failure.js';
import { exists } from './objects.js';
import { WORKFLOW_RESUME_RULES, checkWorkflowOptions } from './options.js';
import { refusedPipeline, resumePipeline } from './pipeline/pipeline.js';
import { readSweep } from './sweep/stored.js';
import { checkExports, driveSweep, refusedSweep } from './sweep/sweep.js';
import type { PipelineReport, SweepExports, SweepReport, WorkflowResumeOptions } from './types.js';

const SWEEP_ONLY = ['maxTrials', 'maxFailedTrials', 'out', 'csv'] as const;

/**
 * Takes a stored sweep or pipeline on, with its stored settings as the defaults. A sweep keeps the code and the
 * definition that it began with; a pipeline reads its files as they are now. Otherwise it behaves as they do.
 */
export async function resume(runId: string, given: WorkflowResumeOptions = {}): Promise<SweepReport | PipelineReport> {
  let refused: typeof refusedSweep | typeof refusedPipeline = refusedSweep;
  const takeOn = async (): Promise<SweepReport | PipelineReport> => {
    const runtime = checkWorkflowOptions(given, WORKFLOW_RESUME_RULES);
    const folder = new RunFolder(homeOf(given.home), runId);
    const record = folder.readRecord();
    if (!record.kind) throw badOption(`${runId} is a plain run; take it on with resume() from imru/driver`);
    const options = withStoredSettings(record, runtime.name, given);
    if (record.kind === 'pipeline') {
      refused = refusedPipeline;
      const idle = SWEEP_ONLY.find((name) => given[name] !== undefined);
      if (idle) throw badOption(`${idle} applies to a sweep, and ${runId} is a pipeline`);
      return resumePipeline(folder, record, options, runtime);
    }
    const plan = await unlessCancelled(readSweep(folder), given.signal);
    const exports = await exportsOf(folder, record, given);
    await checkExports(exports, plan, record.file);
    return driveSweep(folder, await lock(folder, given), plan, { ...options, ...exports }, runtime);
  };
  return unlessFailed(await takeOn().catch((error: unknown) => refused(runId, error)));
}

/** The stored places are the defaults. A sweep that is over has written them, and they may hold a later one's files by now. */
async function exportsOf(folder: RunFolder, record: RunRecord, given: WorkflowResumeOptions): Promise<SweepExports> {
  const { ending } = await Journal.read(folder);
  const isOver = ending?.status === 'succeeded' && (given.maxTrials ?? given.maxFailedTrials) === undefined;
  const owed = async (path?: string) => (isOver && path && (await exists(path)) ? undefined : path);
  return { out: given.out ?? (await owed(record.out)), csv: given.csv ?? (await owed(record.csv)) };
}
