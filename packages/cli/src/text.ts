import type { ThrownError } from '#api/report.js';
import { groupMoves } from '#store/events.js';
import type { RunEvent } from '#store/events.js';
import { toJson } from '#store/json.js';
import { formatDuration, plural } from '#text';
import { partitionsName } from '#trace/words.js';

export function formatTime(ms: number): string {
  return new Date(ms).toLocaleString('sv');
}

export function formatNumber(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
}

export function formatMetrics(metrics: Record<string, number | string> = {}): string[] {
  const short = (value: number | string): string => (typeof value === 'number' ? formatNumber(value) : value);
  return Object.entries(metrics).map(([name, value]) => `${name} ${short(value)}`);
}

export function formatThrown({ name, message, stack = '', cause }: ThrownError): string {
  const frames = stack.split('\n').filter((line) => /^\s+at /.test(line) && !line.includes('node:internal'));
  return [`${name}: ${message}`, ...frames, ...(cause ? [`caused by ${formatThrown(cause)}`] : [])].join('\n');
}

/** The line for an event that the user should see when it happens. */
export function formatEvent(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'started':
      return (
        `${event.resumed ? 'resuming' : 'run'} ${event.runId}: ${event.job}, ` +
        `${plural(event.partitions, 'partition')} on ${plural(event.evaluators, 'evaluator')}`
      );
    case 'attempt':
      return event.attempt > 0 ? `attempt ${event.attempt} goes on from round ${event.afterRound + 1}` : undefined;
    case 'moved':
      return groupMoves(event.moves)
        .map(({ partitions, from, to }) => `${partitionsName(partitions)} from evaluator ${from} to ${to}`)
        .map((move) => `after round ${event.afterRound}: moved ${move}`)
        .join('\n');
    case 'failure':
      return `attempt ${event.attempt}: ${event.message}`;
    case 'recovery':
      return event.delayMs > 0 ? `retrying in ${formatDuration(event.delayMs)}` : undefined;
    case 'warning':
      return `warning: ${event.message}`;
    case 'log': {
      const { task, evaluator, level, message, fields } = event;
      const elsewhere = evaluator === undefined ? 'plan' : `evaluator ${evaluator}`;
      const label = typeof task === 'number' ? `partition ${task}` : (task ?? elsewhere);
      const severity = ['stdout', 'stderr', 'info'].includes(level) ? '' : `${level}:`;
      return [`[${label}]`, severity, message, fields && toJson(fields)].filter(Boolean).join(' ');
    }
    default:
      return undefined;
  }
}

/** A line of `imru logs`. A failure has its stack below it. */
export function formatLogged(event: RunEvent): string {
  return `${formatEvent(event)}${event.type === 'failure' && event.error ? `\n${formatThrown(event.error)}` : ''}`;
}
