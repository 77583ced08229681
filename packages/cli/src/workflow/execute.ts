import type { Fields } from '#api/values.js';
import { resolvePath } from '#disk/paths.js';
import { RUNTIME_FLAGS } from '#driver/runtimes/registry.js';
import { commandLine } from '#store/command-line.js';
import { ifPresent } from '#store/files.js';
import { toJson } from '#store/json.js';
import { homeOf } from '#store/run-names.js';
import { MAX_NAMED_FAILURES } from '#store/workflow/words.js';
import * as workflow from '#workflow';
import { formatTable } from '#text';
import type { PipelineReport, SweepReport, WorkflowEvent } from '#workflow';
import { cancelOnSignals } from '../execute.js';
import { exitCodeOf } from '../report.js';
import { print, reserveStdout, say } from '../streams.js';
import { formatThrown } from '../text.js';
import { formatBest, formatEnd, formatWorkflowEvent, hintFor } from './text.js';

type Report = SweepReport | PipelineReport;

const PATH_FLAGS = ['out', 'csv', ...Object.entries(RUNTIME_FLAGS).flatMap(([name, { path }]) => (path ? [name] : []))];

/** Runs a sweep or a pipeline from `folder`, with a line for each event and Ctrl-C to cancel it, and prints its report. */
export async function executeWorkflow<Options extends object>(
  folder: string,
  { json, ...flags }: Options & { json?: boolean },
  start: (library: typeof workflow, options: Options) => Promise<Report>,
): Promise<void> {
  reserveStdout();
  const [home, cwd] = [homeOf(), process.cwd()];
  const options: Fields = { ...flags, home, signal: cancelOnSignals() };
  for (const name of PATH_FLAGS) if (typeof options[name] === 'string') options[name] = resolvePath(cwd, options[name]);
  try {
    // Runs then plan in this process, which spares each of them another.
    process.chdir(folder);
  } catch {
    // The library says what is missing.
  }
  let started = false;
  options.onEvent = (event: WorkflowEvent): void => {
    started = true;
    const line = formatWorkflowEvent(event);
    if (line !== undefined) say(line);
  };
  const report = await start(workflow, options as Options).catch((error: unknown) => {
    if (error instanceof workflow.WorkflowFailedError) return error.report;
    throw error;
  });
  // A printed command is pasted where this one was typed.
  ifPresent(() => process.chdir(cwd));
  sayEnd(report, started, home);
  process.exitCode = exitCodeOf(report);
  if (json) print(toJson(report));
  else if ('trials' in report) {
    if (report.best) print(formatBest(report.best));
  } else if (report.dryRun) {
    const rows = Object.entries(report.steps).map(([name, { reason }]) => [name, outlookOf(reason)]);
    print(formatTable(rows));
  }
}

function outlookOf(reason?: string): string {
  if (reason === undefined) return 'cached';
  return reason.startsWith('if ') ? `would run ${reason}` : `would run: ${reason}`;
}

function sayEnd(report: Report, started: boolean, home: string): void {
  const { error, status } = report;
  if (started) say(formatEnd(report));
  if (error && !(status === 'cancelled' && started)) say(`imru: ${error.code}: ${error.message}`);
  if (error?.cause) say(formatThrown(error.cause));
  for (const { warning } of 'steps' in report && report.dryRun ? Object.values(report.steps) : []) {
    if (warning) say(`warning: ${warning}`);
  }
  if (!started) return;
  const hint = hintFor(report, home);
  if (hint) say(`To go on: ${hint}`);
  const failed = Object.entries('steps' in report ? report.steps : {}).filter(([, step]) => step.status === 'failed');
  for (const [name, { log }] of failed.slice(0, MAX_NAMED_FAILURES)) say(`The log of ${name}: ${log}`);
  if (failed.length > MAX_NAMED_FAILURES) say(`The others' logs: ${commandLine(['status', report.runId], home)}`);
}
