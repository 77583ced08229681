import { NO_SUBJECT, Phase, peerSubject } from '#engine/spans.js';
import { endOf } from './model.js';
import type { Row, Trace, TracedSpan } from './model.js';

export interface PathStep {
  row: Row;
  span: TracedSpan;
}

const isUpdate = (span: TracedSpan): boolean => span.phase === Phase.update && span.count > 0 && span.round > 0;

/** The finished rounds that the trace has in detail, ascending. */
export function detailedRounds({ rows }: Trace): number[] {
  const from = rows.reduce((latest, row) => (row.detailFrom > row.from ? Math.max(latest, row.detailFrom) : latest), 0);
  const rounds = new Set<number>();
  for (const { spans } of rows) {
    let begun = 0;
    for (const span of spans) {
      if (span.phase === Phase.broadcast && span.subject === NO_SUBJECT && span.start >= from) begun = span.round;
      else if (isUpdate(span) && span.round === begun) rounds.add(begun);
    }
  }
  return [...rounds].sort((a, b) => a - b);
}

/**
 * The spans that a round's update waited for, in order of time, or none if the trace has no such update. Going back, a
 * span waited for the one before it in its row, or for the one that sent the frame it reads, whichever was later.
 * Of a round that ran more than once, the last run is taken.
 */
export function criticalPath({ rows }: Trace, round: number): PathStep[] {
  const updates = rows.flatMap((row) =>
    row.spans.filter((span) => isUpdate(span) && span.round === round).map((span) => ({ row, span })),
  );
  let step: PathStep | undefined = updates.sort((a, b) => a.span.attempt - b.span.attempt).at(-1);
  if (!step) return [];
  const { attempt } = step.span;
  const { driver } = step.row;
  const lanes = new Map<number, PathStep[]>();
  for (const row of rows.filter((it) => it.driver === driver)) {
    const spans = row.spans.filter((span) => span.round === round && span.attempt === attempt);
    lanes.set(
      row.evaluator,
      spans.map((span) => ({ row, span })),
    );
  }
  const path = new Map<TracedSpan, PathStep>();
  // With clocks that are a little off, the way back could go round in a circle.
  for (; step && !path.has(step.span); step = causeOf(step, lanes)) path.set(step.span, step);
  return [...path.values()].reverse();
}

function causeOf({ row, span }: PathStep, lanes: Map<number, PathStep[]>): PathStep | undefined {
  const lane = lanes.get(row.evaluator)!;
  const before = lane[lane.findIndex((step) => step.span === span) - 1];
  if (span.subject >= NO_SUBJECT) return before;
  const sends = lanes.get(peerSubject(span.subject))?.filter((step) => step.span.phase === span.phase) ?? [];
  const sender = sends.findLast((step) => step.span.start <= span.start) ?? sends[0];
  if (!sender || !before) return sender ?? before;
  // A mapper's answer comes of the broadcast, even one that is still going out to others.
  if (before.span.phase === Phase.broadcast && span.phase === Phase.reduce && before.span.subject === NO_SUBJECT) {
    return sender;
  }
  return endOf(before.span) > Math.min(endOf(sender.span), span.start) ? before : sender;
}
