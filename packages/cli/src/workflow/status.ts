import { badOption } from '#api/errors.js';
import { commandLine } from '#store/command-line.js';
import { toJson } from '#store/json.js';
import type { RunFolder } from '#store/run-folder.js';
import { readMembership } from '#store/workflow/membership.js';
import type { Membership } from '#store/workflow/membership.js';
import { readWorkflow, stepLogOf } from '#store/workflow/read.js';
import type { StoredPipeline, StoredSweep } from '#store/workflow/read.js';
import { wayOn } from '#store/workflow/way-on.js';
import { formatDuration, formatTable } from '#text';
import { print } from '../streams.js';
import { formatNumber, formatTime } from '../text.js';
import { formatMembership } from './membership.js';
import { ENDS, firstLine, formatBest, formatParam, formatTally } from './text.js';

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
  print(`${formatTable(summaryOf(stored!, folder, await readMembership(folder)))}\n`);
  print(formatTable(stored!.kind === 'sweep' ? trialRows(stored!) : stepRows(stored!, folder)));
}

function summaryOf(stored: StoredSweep | StoredPipeline, { home }: RunFolder, membership?: Membership): string[][] {
  const { kind, runId, file, status, createdAt, durationMs, tally, error } = stored;
  const sweep = stored.kind === 'sweep' ? stored : undefined;
  const { algorithm, objective } = sweep?.search ?? {};
  const words = membership ? membership.wayOn : wayOn(stored);
  const rows = [
    [kind, runId],
    ['part of', membership && formatMembership(membership)],
    ['file', file],
    ['job', objective && `${stored.job}, to ${objective.direction} ${objective.metric} by ${algorithm}`],
    ['status', status],
    ['ended as', sweep?.endedBy && ENDS[sweep.endedBy]],
    ['started', `${formatTime(createdAt)}, ${formatDuration(durationMs)} in all`],
    [sweep ? 'trials' : 'steps', formatTally(tally)],
    ['best', sweep?.best && formatBest(sweep.best)],
    ['error', error && `${error.code}: ${error.message.replaceAll('\n', '; ')}`],
    ['to go on', words && commandLine(words, home)],
  ];
  return rows.filter((row): row is string[] => Boolean(row[1]));
}

function trialRows({ search, trials }: StoredSweep): string[][] {
  const names = Object.keys(search.space);
  const rows = trials.map(({ number, status, value, params, runId, error, reason }) => [
    String(number),
    status,
    value === null ? '' : formatNumber(value),
    ...names.map((name) => formatParam(params[name])),
    runId,
    firstLine(error ?? reason ?? ''),
  ]);
  return [['TRIAL', 'STATUS', 'VALUE', ...names, 'RUN', 'WHY'], ...rows];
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
