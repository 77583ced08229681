// How a span lies in memory, on the wire and on disk. The dashboard's page reads it too, so nothing of Node's is used.
export const Phase = { load: 0, broadcast: 1, map: 2, reduce: 3, update: 4, checkpoint: 5, recovery: 6 } as const;
export type Phase = (typeof Phase)[keyof typeof Phase];
export type PhaseName = keyof typeof Phase;
export const PHASE_NAMES = Object.keys(Phase) as PhaseName[];

/** A stretch of an evaluator's work. Those of one evaluator never overlap. */
export interface Span {
  phase: Phase;
  /** Milliseconds. */
  start: number;
  duration: number;
  /** 0 before an attempt's first round. */
  round: number;
  /** A partition, `NO_SUBJECT`, or `peerSubject` of the evaluator whose frame was read. */
  subject: number;
  /** How many partitions it stands for, from `subject` up. 0 says that it had not ended. */
  count: number;
}

export const NO_SUBJECT = -1;
/** Its own inverse. */
export const peerSubject = (evaluator: number): number => -2 - evaluator;

export const SPAN_BYTES = 24;

export function blankSpan(): Span {
  return { phase: Phase.load, start: 0.5, duration: 0.5, round: 0, subject: NO_SUBJECT, count: 0 };
}

export function writeSpan(view: DataView, index: number, span: Span): void {
  const at = index * SPAN_BYTES;
  view.setFloat64(at, span.start, true);
  view.setFloat32(at + 8, span.duration, true);
  view.setUint32(at + 12, span.round, true);
  view.setInt32(at + 16, span.subject, true);
  view.setUint16(at + 20, span.count, true);
  view.setUint16(at + 22, span.phase, true);
}

/** Fills `span`, so that reading allocates nothing. */
export function readSpan(view: DataView, index: number, span: Span): Span {
  const at = index * SPAN_BYTES;
  span.start = view.getFloat64(at, true);
  span.duration = view.getFloat32(at + 8, true);
  span.round = view.getUint32(at + 12, true);
  span.subject = view.getInt32(at + 16, true);
  span.count = view.getUint16(at + 20, true);
  span.phase = view.getUint16(at + 22, true) as Phase;
  return span;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
