import { setTimeout } from 'node:timers/promises';
import { InvalidArgumentError } from 'commander';
import type { Command } from 'commander';
import { CodedError } from '#api/errors.js';
import type { TaskId } from '#api/report.js';
import { badOption } from '#engine/plan.js';
import { unreadable } from '#store/files.js';
import { toJson } from '#store/json.js';
import { RunFolder, homeOf } from '#store/run-folder.js';
import { cancelRun, readStatus } from '#store/status.js';
import type { RunStatus } from '#store/status.js';
import { TaskLogs } from '#store/task-logs.js';
import { formatCounts } from './report.js';
import { print, say } from './streams.js';
import { formatDuration, formatEvent, formatMetrics, formatTable, formatThrown } from './text.js';
import { traceStatus } from './trace.js';

const CANCEL_LIMIT_MS = 30_000;
const FOLLOW_MS = 250;

export function addStoreCommands(program: Command): void {
  program.command('runs').description('list the stored runs').option('--json', 'print JSON').action(listRuns);
  program
    .command('status <run>')
    .description('show where a run stands')
    .option('--json', 'print JSON')
    .action(showStatus);
  program
    .command('logs <run>')
    .description('print what the tasks of a run logged, and its failures')
    .option('--task <task>', 'only this partition index, or "update"', toTask)
    .option('-f, --follow', 'go on until the run ends')
    .option('--json', 'print JSON Lines')
    .action(showLogs);
  program.command('cancel <run>').description('stop a run; it can be resumed').action(cancel);
  program.command('rm <runs...>').description('delete runs that are not running').action(remove);
}

function toTask(text: string): TaskId {
  if (text !== 'update' && !/^\d+$/.test(text)) throw new InvalidArgumentError('Give a partition index, or "update".');
  return text === 'update' ? text : Number(text);
}

function openRun(runId: string): RunFolder {
  const folder = new RunFolder(homeOf(), runId);
  try {
    folder.readRecord();
  } catch (error) {
    throw unreadable(folder.path, error);
  }
  return folder;
}

async function listRuns({ json }: { json?: boolean }): Promise<void> {
  const runs: RunStatus[] = [];
  for (const folder of RunFolder.list(homeOf())) {
    await readStatus(folder).then(
      (status) => runs.push(status),
      (error: Error) => say(`warning: ${error.message}`),
    );
  }
  runs.sort((a, b) => b.createdAt - a.createdAt);
  if (json) return print(toJson(runs));
  if (runs.length === 0) return say(`There are no runs in ${homeOf()}.`);
  const rows = runs.map((run) => [
    run.runId,
    run.job,
    run.status,
    String(run.rounds),
    formatDuration(run.durationMs),
    formatTime(run.createdAt),
  ]);
  print(formatTable([['RUN', 'JOB', 'STATUS', 'ROUNDS', 'TIME', 'STARTED'], ...rows]));
}

function formatTime(ms: number): string {
  return new Date(ms).toLocaleString('sv');
}

async function showStatus(runId: string, { json }: { json?: boolean }): Promise<void> {
  const folder = openRun(runId);
  const run = await readStatus(folder);
  const traced = await traceStatus(folder);
  if (json) return print(toJson({ ...run, trace: traced.trace }));
  const resumable = run.status !== 'succeeded' && run.status !== 'running';
  const rows = [
    ['run', run.runId],
    ['job', `${run.job}, ${run.partitions} partitions`],
    ['status', run.status],
    ['started', `${formatTime(run.createdAt)}, ${formatDuration(run.durationMs)} in all`],
    ['rounds', String(run.rounds)],
    ['checkpoint', run.checkpointRound === undefined ? '' : `round ${run.checkpointRound}`],
    ['metrics', formatMetrics(run.metrics).join(', ')],
    ['counts', formatCounts(run.counts)],
    ...traced.rows,
    ['hash', run.resultHash ?? ''],
    ['error', run.error ? `${run.error.code}: ${run.error.message}` : ''],
    ['to go on', resumable ? `imru resume ${run.runId}` : ''],
  ];
  print(formatTable(rows.filter(([, value]) => value)));
}

async function showLogs(runId: string, options: { task?: TaskId; follow?: boolean; json?: boolean }): Promise<void> {
  const folder = openRun(runId);
  const { partitions } = folder.readRecord();
  if (typeof options.task === 'number' && options.task >= partitions) {
    throw badOption(`run ${runId} has no partition ${options.task}; its partitions are 0 to ${partitions - 1}`);
  }
  const logs = new TaskLogs(folder, options.task);
  for (;;) {
    const more = options.follow && folder.hasDriver;
    for (const event of await logs.read()) {
      print(options.json ? toJson(event) : formatEvent(event)!);
      if (!options.json && event.type === 'failure' && event.error) print(formatThrown(event.error));
    }
    if (!more) return;
    await setTimeout(FOLLOW_MS);
  }
}

async function cancel(runId: string): Promise<void> {
  const folder = openRun(runId);
  if (!folder.hasDriver) return say(`Run ${runId} is not running; its status is ${(await readStatus(folder)).status}.`);
  if (!(await cancelRun(folder, CANCEL_LIMIT_MS))) {
    throw new CodedError('RUN_LOCKED', `the driver of ${runId} does not answer; it will cancel the run when it wakes`);
  }
  say(`Run ${runId} has ended: ${folder.exists ? (await readStatus(folder)).status : 'its folder was not kept'}.`);
}

function remove(runIds: string[]): void {
  const folders = [...new Set(runIds)].map((runId) => new RunFolder(homeOf(), runId));
  for (const folder of folders) {
    folder.assertExists();
    folder.refuseRunning();
  }
  for (const folder of folders) folder.removeIdle();
}
