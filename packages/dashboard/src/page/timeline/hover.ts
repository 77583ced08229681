import { PHASE_NAMES } from '#engine/spans.js';
import { formatDuration } from '#text';
import { aggregate, knownMs, spanAfter, sum } from '#trace/busy.js';
import { endOf } from '#trace/model.js';
import type { Row, TracedSpan } from '#trace/model.js';
import { eachMs } from '#trace/outliers.js';
import { formatRatio, formatShare, moveName, rowName, spanName } from '#trace/words.js';
import { AXIS_HEIGHT } from './scene.js';
import type { Lane, Scene } from './scene.js';
import { formatMoment } from './viewport.js';

/** How far from a thin thing the pointer may be, in pixels. */
const REACH = 3;
const MAX_MOVES = 8;

export interface Hover {
  /** The first is its title. */
  lines: string[];
  span?: TracedSpan;
}

/** What lies at a point of the chart. */
export function hoverAt(scene: Scene, x: number, y: number): Hover | undefined {
  const { trace, range, lanes } = scene;
  const msPerPixel = (range.to - range.from) / scene.width;
  const ms = range.from + x * msPerPixel;
  const reachMs = REACH * msPerPixel;
  const failure = trace.failures.find(({ at }) => Math.abs(at - ms) <= reachMs);
  if (failure) return { lines: [`Failure in attempt ${failure.attempt}`, failure.message] };
  const moves = trace.moves.filter(({ at }) => Math.abs(at - ms) <= reachMs);
  if (moves[0])
    return { lines: [`Moved after round ${moves[0].afterRound}`, ...moves.slice(0, MAX_MOVES).map(moveName)] };
  const lane = lanes[Math.floor((y - AXIS_HEIGHT) / scene.laneHeight)];
  const found = lane && inLane(scene, lane, ms, reachMs);
  const recovery = trace.recoveries.find(({ from, to }) => from <= ms && ms <= to);
  if (!recovery) return found;
  const line = `Recovery from attempt ${recovery.attempt}: ${formatDuration(recovery.to - recovery.from)}`;
  return { ...found, lines: [...(found?.lines ?? []), line] };
}

function inLane(scene: Scene, lane: Lane, ms: number, reachMs: number): Hover | undefined {
  const row = lane.rows[0]!;
  if (!lane.rows.some(({ from, to }) => from <= ms && ms <= to)) return undefined;
  if (lane.rows.length === 1 && ms > row.through) {
    const last = row.spans.at(-1);
    const why = row.fate === 'lost' ? 'Its last spans were lost with it.' : 'It has not reported this time.';
    return {
      lines: [
        'Not reported',
        why,
        ...(last?.count === 0 ? [`Its last word was of ${spanName(last)}.`] : []),
        placeOf(row),
      ],
    };
  }
  if (!scene.detailed || ms < row.detailFrom) return inStep(scene, lane, ms);
  const next = spanAfter(row, ms);
  const distance = (span: TracedSpan): number => Math.max(span.start - ms, ms - endOf(span));
  const [span] = row.spans.slice(Math.max(0, next - 1), next + 1).sort((a, b) => distance(a) - distance(b));
  if (!span || distance(span) > reachMs) return { lines: ['Idle', placeOf(row)] };
  const outlier = scene.outliers.find((it) => it.span === span);
  const lines = [
    spanName(span),
    `${formatDuration(span.duration)}${span.count === 0 ? ' so far' : ''}, from ${formatMoment(span.start, reachMs)}`,
    span.round > 0 ? `Round ${span.round}, attempt ${span.attempt}` : `Attempt ${span.attempt}`,
    placeOf(row),
  ];
  if (outlier) lines.push(`Outlier: ${formatRatio(eachMs(span) / outlier.medianMs)} the median of its kind`);
  return { lines, span };
}

function inStep({ trace, stepMs: chartStepMs }: Scene, { rows, name }: Lane, ms: number): Hover {
  const old = rows.some(({ detailFrom }) => ms < detailFrom);
  const stepMs = old ? Math.max(chartStepMs, trace.stepMs) : chartStepMs;
  const from = Math.floor(ms / stepMs) * stepMs;
  const step = { from, to: from + stepMs };
  const known = knownMs(rows, step);
  if (known === 0) return { lines: ['Not reported', name] };
  const phases = [...aggregate(trace, rows, step, 1)];
  return {
    lines: [
      `${formatDuration(stepMs)} from ${formatMoment(from, stepMs)}`,
      ...phases.flatMap((busy, i) =>
        busy > 0 ? `${PHASE_NAMES[i]}: ${formatShare(busy / known)}, ${formatDuration(busy)}` : [],
      ),
      `idle: ${formatShare(Math.max(0, 1 - sum(phases) / known))}`,
      rows.length === 1 ? placeOf(rows[0]!) : name,
      ...(old ? ['Only totals are kept this far back.'] : []),
    ],
  };
}

const placeOf = (row: Row): string => `${rowName(row)} on ${row.host}`;
