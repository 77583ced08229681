import { badOption } from '#api/errors.js';
import { toJson } from '#store/json.js';
import type { RunFolder } from '#store/run-folder.js';
import { readWorkflow, stepLogOf } from '#store/workflow/read.js';
import type { StoredPipeline, StoredSweep } from '#store/workflow/read.js';
import { formatDuration, formatTable } from '#text';
import { print } from '../streams.js';
import { formatNumber, formatTime } from '../text.js';
import { formatBest, formatParam, formatTally, hintFor } from './text.js';

export async function showWorkflow(folder: RunFolder, { json, csv }: { json?: boolean; csv?: boolean }): Promise<void> {
  const stored = await readWorkflow(folder);
  if (csv) {
    if (stored?.kind !== 'sweep') throw badOption(`--csv lists the trials of a sweep, which ${folder.runId} is not`);
    const { trialsCsv } = await import('#store/workflow/trials-csv.js');
    return print(trialsCsv(stored).slice(0, -1));
  }
  const { text, ...workflow } = stored!;
  if (json) {
    // Steps go by name, as in the report.
    const steps = workflow.kind === 'pipeline' && Object.fromEntries(workflow.steps.map((step) => [step.name, step]));
    return print(toJson(steps ? { ...workflow, steps } : workflow));
  }
  print(`${formatTable(summaryOf(stored!, folder))}\n`);
  print(formatTable(stored!.kind === 'sweep' ? trialRows(stored!) : stepRows(stored!, folder)));
}

function summaryOf(stored: StoredSweep | StoredPipeline, { home }: RunFolder): string[][] {
  const { kind, runId, file, status, createdAt, durationMs, tally, error } = stored;
  const sweep = stored.kind === 'sweep' ? stored : undefined;
  const { algorithm, objective } = sweep?.search ?? {};
  const rows = [
    [kind, runId],
    ['file', file],
    ['job', objective && `${stored.job}, to ${objective.direction} ${objective.metric} by ${algorithm}`],
    ['status', status],
    ['started', `${formatTime(createdAt)}, ${formatDuration(durationMs)} in all`],
    [sweep ? 'trials' : 'steps', formatTally(tally)],
    ['best', sweep?.best && formatBest(sweep.best)],
    ['error', error && `${error.code}: ${error.message.replaceAll('\n', '; ')}`],
    ['to go on', hintFor(stored, home)],
  ];
  return rows.filter((row): row is string[] => Boolean(row[1]));
}

function trialRows({ search, trials }: StoredSweep): string[][] {
  const names = Object.keys(search.space);
  const rows = trials.map(({ number, status, value, params, runId }) => [
    String(number),
    status,
    value === null ? '' : formatNumber(value),
    ...names.map((name) => formatParam(params[name])),
    runId,
  ]);
  return [['TRIAL', 'STATUS', 'VALUE', ...names, 'RUN'], ...rows];
}

function stepRows({ steps }: StoredPipeline, folder: RunFolder): string[][] {
  const rows = steps.map(({ name, kind, status, startedAt, endedAt, runId = '', reason = '', warning }) => [
    name,
    kind,
    status,
    startedAt && endedAt ? formatDuration(endedAt - startedAt) : '',
    runId,
    status === 'failed' ? `see ${stepLogOf(folder, name)}` : (warning ?? reason),
  ]);
  return [['STEP', 'KIND', 'STATUS', 'TIME', 'RUN', 'WHY'], ...rows];
}
