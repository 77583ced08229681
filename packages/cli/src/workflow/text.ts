import { toJson } from '#store/json.js';
import { commandLine } from '#store/command-line.js';
import { wayOn } from '#store/workflow/way-on.js';
import type { Tally, Trial } from '#store/workflow/records.js';
import { formatDuration, plural } from '#text';
import type { PipelineReport, SweepReport, WorkflowEvent } from '#workflow';
import { formatNumber } from '../text.js';

export const ENDS = {
  goal: 'the goal is met',
  maxTrials: 'maxTrials is reached',
  maxFailedTrials: 'maxFailedTrials is reached',
  grid: 'the grid is used up',
  space: 'the space is used up',
};

export function formatTally({ running, failed, done, stopped, left }: Tally): string {
  return `${running} running, ${failed} failed, ${done} done${stopped ? ` (${stopped} stopped)` : ''}, ${left} left`;
}

export function formatParam(value: unknown): string {
  if (typeof value === 'number') return formatNumber(value);
  return typeof value === 'string' && /^[\w./-]+$/.test(value) ? value : toJson(value);
}

function formatParams(params: object, format = formatParam): string {
  return Object.entries(params)
    .map(([name, value]) => `${name}=${format(value)}`)
    .join(' ');
}

export const firstLine = (text: string): string => text.split('\n', 1)[0]!;

function describeTrial({ number, status, value, round, params, error, reason }: Trial): string {
  if (status === 'running') return `trial ${number} started: ${formatParams(params)}`;
  const how = status === 'stopped' && round !== undefined ? `stopped after round ${round}` : status;
  const detail = value === null ? firstLine(error ?? reason ?? '') : formatNumber(value);
  return `trial ${number} ${how}${detail ? `: ${detail}` : ''}`;
}

export function formatWorkflowEvent(event: WorkflowEvent): string | undefined {
  switch (event.type) {
    case 'started':
      return `${event.resumed && event.kind === 'sweep' ? 'resuming ' : ''}${event.kind} ${event.runId}`;
    case 'warning':
      return `warning: ${event.message}`;
    case 'trial':
      return `${event.within ? `  ${event.within}: ` : ''}[${formatTally(event.tally)}] ${describeTrial(event.trial)}`;
    case 'step': {
      const { name, status, reason, error, startedAt, endedAt } = event.step;
      const took = status === 'succeeded' ? ` in ${formatDuration(endedAt! - startedAt!)}` : '';
      const detail = status === 'running' || status === 'blocked' ? reason : error;
      const what = `${name} ${status === 'running' ? 'started' : status}${took}${detail ? `: ${firstLine(detail)}` : ''}`;
      return `[${formatTally(event.tally)}] ${what}`;
    }
    default:
      return undefined;
  }
}

export function formatEnd(report: SweepReport | PipelineReport): string {
  const items: { status: string }[] = 'trials' in report ? report.trials : Object.values(report.steps);
  const statuses = items.map(({ status }) => status);
  const counts = [...new Set(statuses)].map((status) => `${statuses.filter((it) => it === status).length} ${status}`);
  const total = plural(items.length, 'trials' in report ? 'trial' : 'step');
  const why = 'trials' in report && report.endedBy ? `, as ${ENDS[report.endedBy]}` : '';
  return `${report.status}${why}; ${total}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}`;
}

/** In full precision, so that the parameters can be given to `imru run`. */
export function formatBest({ number, value, params, runId }: Trial<object>): string {
  const exact = (it: unknown): string => (typeof it === 'number' ? String(it) : formatParam(it));
  return `${value} at ${formatParams(params, exact)} (trial ${number}, run ${runId})`;
}

/** The command that takes it further, if one is needed. */
export function hintFor(standing: Parameters<typeof wayOn>[0], home: string): string | undefined {
  const words = wayOn(standing);
  return words && commandLine(words, home);
}
