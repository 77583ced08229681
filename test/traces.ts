// Traces that are written out by a test, span by span.
import { Phase, SPAN_BYTES, viewOf, writeSpan } from '#engine/spans.js';
import { toTrace } from '#trace/replay.js';

/** `subject` is a partition, or `peerSubject` of a sender. */
export type Line = [
  phase: keyof typeof Phase,
  start: number,
  end: number,
  round: number,
  subject?: number,
  count?: number,
];

export function packSpans(lines: Line[]) {
  const bytes = new Uint8Array(lines.length * SPAN_BYTES);
  lines.forEach(([phase, start, end, round, subject = -1, count = 1], i) => {
    writeSpan(viewOf(bytes), i, { phase: Phase[phase], start, duration: end - start, round, subject, count });
  });
  return bytes;
}

export function batchOf(evaluator: number, lines: Line[], through = lines.at(-1)![2], attempt = 0) {
  return { evaluator, attempt, shiftMs: 0, through, spans: packSpans(lines) };
}

/** Evaluators are numbered in the order of `rows`. Each has reported up to `end`, unless it says otherwise. */
export function traceOf(end: number, rows, notes = []) {
  const rowNotes = rows.map(({ tasks, host = 'a', cores, from = 0 }, evaluator) => {
    return { type: 'row', at: from, evaluator, host, cores, tasks };
  });
  const signed = (records) => records.map((record) => ({ driver: 0, ...record }));
  return toTrace({
    notes: signed([{ type: 'driver', at: 0, time: 0 }, ...rowNotes, ...notes]),
    batches: signed(rows.map(({ lines, through = end }, evaluator) => batchOf(evaluator, lines, through))),
    wholeBytes: 0,
  });
}
