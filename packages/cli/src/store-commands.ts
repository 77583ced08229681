import { Option } from 'commander';
import type { Command } from 'commander';
import { CodedError, badOption } from '#api/errors.js';
import type { TaskId } from '#api/report.js';
import { commandLine } from '#store/command-line.js';
import { unreadable } from '#store/files.js';
import { toJson } from '#store/json.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import { cancelRun, readStatus } from '#store/status.js';
import type { RunStatus } from '#store/status.js';
import { TaskLogs } from '#store/task-logs.js';
import { readMembership } from '#store/workflow/membership.js';
import type { Membership } from '#store/workflow/membership.js';
import { judged } from '#store/workflow/verdicts.js';
import { describeCancel } from '#store/workflow/words.js';
import { formatDuration, formatTable, plural } from '#text';
import { RUN_ID_HELP } from './flags.js';
import { followRun } from './follow.js';
import { addRemove } from './remove.js';
import { formatCounts, resumeCommandOf } from './report.js';
import { addRuns } from './runs.js';
import { print, printInTurn, say } from './streams.js';
import { formatLogged, formatMetrics, formatTime } from './text.js';
import { showWorkflowLogs } from './workflow/logs.js';
import { formatMembership } from './workflow/membership.js';
import { showWorkflow } from './workflow/status.js';
import { traceStatus } from './trace.js';

const CANCEL_LIMIT_MS = 30_000;

export function addStoreCommands(program: Command): void {
  addRuns(program);
  program
    .command('status')
    .argument('<run>', RUN_ID_HELP)
    .description('show where a run, a sweep or a pipeline stands')
    .option('--json', 'print JSON')
    .addOption(new Option('--csv', "print a sweep's trials as CSV").conflicts('json'))
    .action(showStatus);
  program
    .command('logs')
    .argument('<run>', RUN_ID_HELP)
    .description('print what the tasks of a run logged, and its failures')
    .option('--task <task>', 'only this partition index or "update"; or this trial of a sweep, or step of a pipeline')
    .option('-f, --follow', 'go on until the run ends')
    .option('--json', 'print JSON Lines')
    .action(showLogs);
  program
    .command('cancel')
    .argument('<run>', RUN_ID_HELP)
    .description('stop a run; it can be resumed, unless it is a trial')
    .action(cancel);
  addRemove(program);
}

function toTask(text: string): TaskId {
  if (text !== 'update' && !/^\d+$/.test(text))
    throw badOption(`--task takes a partition index or "update", not "${text}"`);
  return text === 'update' ? text : Number(text);
}

export function openRun(runId: string): RunFolder {
  const folder = new RunFolder(homeOf(), runId);
  try {
    folder.readRecord();
  } catch (error) {
    throw unreadable(folder.path, error);
  }
  return folder;
}

async function showStatus(runId: string, { json, csv }: { json?: boolean; csv?: boolean }): Promise<void> {
  const folder = openRun(runId);
  if (csv || folder.readRecord().kind) return showWorkflow(folder, { json, csv });
  const run = await readStatus(folder);
  const traced = await traceStatus(folder);
  const membership = await readMembership(folder);
  if (json) return print(toJson({ ...run, trial: membership?.trial, trace: traced.trace }));
  const { status, metrics } = judged(run, membership?.trial);
  // The cancel is how the sweep stopped it.
  const error = status !== run.status && run.status === 'cancelled' ? undefined : run.error;
  const rows = [
    ['run', run.runId],
    ['job', `${run.job}, ${plural(run.partitions, 'partition')}`],
    ['status', status],
    ['part of', membership ? formatMembership(membership) : ''],
    ['started', `${formatTime(run.createdAt)}, ${formatDuration(run.durationMs)} of running`],
    ['rounds', String(run.rounds)],
    ['checkpoint', run.checkpointRound === undefined ? '' : `round ${run.checkpointRound}`],
    ['metrics', formatMetrics(metrics).join(', ')],
    ['counts', formatCounts(run.counts)],
    ...traced.rows,
    ['hash', run.resultHash ?? ''],
    ['error', error ? `${error.code}: ${error.message}` : ''],
    ['to go on', wayOnOf(run, membership) ?? ''],
  ];
  print(formatTable(rows.filter(([, value]) => value)));
}

/** A trial or a step goes on through its parent, if at all. */
function wayOnOf(run: RunStatus, membership?: Membership): string | undefined {
  if (run.status === 'succeeded' || run.status === 'running') return undefined;
  return membership ? membership.wayOn && commandLine(membership.wayOn, homeOf()) : resumeCommandOf(run);
}

async function showLogs(runId: string, options: { task?: string; follow?: boolean; json?: boolean }): Promise<void> {
  const folder = openRun(runId);
  const { kind, partitions } = folder.readRecord();
  if (kind) return showWorkflowLogs(folder, options);
  const task = options.task === undefined ? undefined : toTask(options.task);
  if (typeof task === 'number' && task >= partitions) {
    throw badOption(`run ${runId} has no partition ${task}; its partitions are 0 to ${partitions - 1}`);
  }
  const logs = new TaskLogs(folder, task);
  await followRun(folder, options.follow, () => printInTurn(logs.read(), options.json ? toJson : formatLogged));
}

async function cancel(runId: string): Promise<void> {
  const folder = openRun(runId);
  if (!folder.hasDriver) return say(`Run ${runId} is not running; its status is ${(await readStatus(folder)).status}.`);
  const consequence = describeCancel(await readMembership(folder));
  if (!(await cancelRun(folder, CANCEL_LIMIT_MS))) {
    throw new CodedError('RUN_LOCKED', `the driver of ${runId} does not answer; it will cancel the run when it wakes`);
  }
  say(`Run ${runId} has ended: ${folder.exists ? (await readStatus(folder)).status : 'its folder was not kept'}.`);
  if (consequence) say(consequence);
}
