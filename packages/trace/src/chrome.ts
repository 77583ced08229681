// Chrome's trace-event format, which Perfetto reads: a process for each host, and a thread for each evaluator.
import { PHASE_NAMES } from '#engine/spans.js';
import { byHost } from './busy.js';
import { endOf } from './model.js';
import type { Row, Trace } from './model.js';
import { PHASES } from './steps.js';
import { moveName, rowName, subjectName, tasksName } from './words.js';

export interface ChromeEvent {
  ph: 'M' | 'X' | 'i';
  name: string;
  pid: number;
  tid: number;
  /** Microseconds. */
  ts?: number;
  dur?: number;
  cat?: string;
  s?: 'g';
  args?: Record<string, unknown>;
}

type Track = Pick<ChromeEvent, 'pid' | 'tid'>;

const DRIVER: Track = { pid: 1, tid: 1 };

/** Whole microseconds, so that rounding cannot make a thread's slices overlap, which Perfetto does not allow. */
const micros = (ms: number): number => Math.round(ms * 1000);

function slice(track: Track, name: string, cat: string, from: number, to: number, args = {}): ChromeEvent {
  return { ph: 'X', name, cat, ...track, ts: micros(from), dur: micros(to) - micros(from), args };
}

function label(track: Track, kind: 'process' | 'thread', name: string): ChromeEvent {
  return { ph: 'M', name: `${kind}_name`, ...track, args: { name } };
}

export function* chromeEvents(trace: Trace): Generator<ChromeEvent> {
  yield label(DRIVER, 'process', 'driver');
  yield label(DRIVER, 'thread', 'failures and recoveries');
  const instant = { ph: 'i', s: 'g', cat: 'driver', ...DRIVER } as const;
  for (const { at, attempt, message } of trace.failures) {
    yield { ...instant, name: 'failure', ts: micros(at), args: { attempt, message } };
  }
  for (const move of trace.moves) {
    yield { ...instant, name: 'move', ts: micros(move.at), args: { afterRound: move.afterRound, of: moveName(move) } };
  }
  for (const { at, time } of trace.drivers.slice(1)) {
    yield { ...instant, name: 'resume', ts: micros(at), args: { time: new Date(time).toISOString() } };
  }
  for (const { attempt, from, to } of trace.recoveries)
    yield slice(DRIVER, 'recovery', 'driver', from, to, { attempt });

  // As in an operating system, processes and threads take their numbers from one series.
  let id = DRIVER.pid;
  for (const [host, rows] of byHost(trace.rows)) {
    const pid = ++id;
    yield label({ pid, tid: pid }, 'process', host);
    for (const row of rows) yield* rowEvents(row, { pid, tid: ++id }, trace.stepMs);
  }
}

function* rowEvents(row: Row, track: Track, stepMs: number): Generator<ChromeEvent> {
  yield label(track, 'thread', `${rowName(row)}: ${tasksName(row)}`);
  // A step's totals lie end to end within it.
  for (let step = 0; step * PHASES < row.steps.length; step++) {
    const limit = Math.min((step + 1) * stepMs, row.detailFrom);
    let at = Math.max(step * stepMs, row.from);
    for (const [phase, name] of PHASE_NAMES.entries()) {
      const end = Math.min(limit, at + row.steps[step * PHASES + phase]!);
      if (end <= at) continue;
      yield slice(track, `${name} (total)`, 'aggregated', at, end, { stepMs });
      at = end;
    }
  }
  for (const span of row.spans) {
    const { attempt, round, count } = span;
    const args = { attempt, round, of: subjectName(span) || undefined, unfinished: count === 0 || undefined };
    yield slice(track, PHASE_NAMES[span.phase]!, 'span', span.start, endOf(span), args);
  }
  if (row.to > row.through) yield slice(track, 'not reported', 'unknown', row.through, row.to);
}
