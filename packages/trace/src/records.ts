// The trace file: a header, then records, each a length, a kind and a body.
import { CodedError } from '#api/errors.js';
import type { TaskId } from '#api/report.js';
import { viewOf } from '#engine/spans.js';

export const TRACE_FORMAT = 1;
const MAGIC = 'imru-trace';
const HEADER_BYTES = MAGIC.length + 2;
const RECORD_HEAD_BYTES = 5;
const BATCH_HEAD_BYTES = 28;
const Kind = { note: 1, batch: 2, archive: 3 } as const;

export interface Taken {
  afterRound: number;
  from: number;
  partitions: number[];
}

/** What the driver saw. Notes are never dropped. Times are in milliseconds by the trace's clock. */
export type Note =
  /** A driver has opened its first attempt, at `time` by the wall clock. */
  | { type: 'driver'; at: number; time: number }
  /** An evaluator is given these tasks. `took` says which of them a move has brought. */
  | { type: 'row'; at: number; evaluator: number; host: string; cores?: number; tasks: TaskId[]; took?: Taken[] }
  | { type: 'closed'; evaluator: number }
  | { type: 'failure'; at: number; attempt: number; message: string; evaluator?: number; lost: boolean }
  /** It replaces an earlier one for the same failed attempt. */
  | { type: 'recovery'; attempt: number; from: number; to: number };

/** Evaluators' numbers start again with each driver, so every record says which driver wrote it, from 0. */
export type Signed<T> = T & { driver: number };

export interface Batch {
  evaluator: number;
  attempt: number;
  /** What to add to the spans' times to get the trace's. */
  shiftMs: number;
  /** The evaluator has told all that it did up to this time. */
  through: number;
  spans: Uint8Array;
}

/** What is left of the batches that were dropped. */
export interface Archive<Totals = unknown> {
  totals: Totals;
  steps: Float32Array;
}

export interface Records {
  archive?: Archive;
  notes: Signed<Note>[];
  batches: Signed<Batch>[];
  /** The length of the header and the whole records. */
  wholeBytes: number;
}

export function encodeHeader(): Uint8Array {
  return Uint8Array.of(...new TextEncoder().encode(MAGIC), TRACE_FORMAT, 0);
}

export function encodeNote(note: Signed<Note>): Uint8Array {
  return encodeRecord(Kind.note, 0, new TextEncoder().encode(JSON.stringify(note)))[0];
}

export function encodeBatch(batch: Signed<Batch>): Uint8Array {
  const [bytes, head] = encodeRecord(Kind.batch, BATCH_HEAD_BYTES, batch.spans);
  head.setUint32(0, batch.driver, true);
  head.setUint32(4, batch.evaluator, true);
  head.setUint32(8, batch.attempt, true);
  head.setFloat64(12, batch.shiftMs, true);
  head.setFloat64(20, batch.through, true);
  return bytes;
}

export function encodeArchive({ totals, steps }: Archive): Uint8Array {
  const text = new TextEncoder().encode(JSON.stringify(totals));
  const [bytes, head] = encodeRecord(Kind.archive, 4 + 4 * steps.length, text);
  head.setUint32(0, steps.length, true);
  for (let i = 0; i < steps.length; i++) head.setFloat32(4 + 4 * i, steps[i]!, true);
  return bytes;
}

export const sizeOf = (batch: Batch): number => RECORD_HEAD_BYTES + BATCH_HEAD_BYTES + batch.spans.length;

function encodeRecord(kind: number, headBytes: number, tail: Uint8Array): [Uint8Array, DataView] {
  const bytes = new Uint8Array(RECORD_HEAD_BYTES + headBytes + tail.length);
  viewOf(bytes).setUint32(0, headBytes + tail.length, true);
  bytes[4] = kind;
  bytes.set(tail, RECORD_HEAD_BYTES + headBytes);
  return [bytes, new DataView(bytes.buffer, RECORD_HEAD_BYTES)];
}

export function damagedTrace(): CodedError {
  return new CodedError('STORE_FAILED', "the run's trace.bin is damaged; delete it, as the run does not need it");
}

/** Reads up to the first record that is cut short or damaged. */
export function decodeRecords(bytes: Uint8Array): Records {
  const records: Records = { notes: [], batches: [], wholeBytes: 0 };
  if (bytes.length < HEADER_BYTES) return records;
  const view = viewOf(bytes);
  if (textOf(bytes.subarray(0, MAGIC.length)) !== MAGIC) {
    throw damagedTrace();
  }
  const format = view.getUint16(MAGIC.length, true);
  if (format !== TRACE_FORMAT) {
    const problem = `the run's trace has format ${format}, but this imru reads format ${TRACE_FORMAT}`;
    throw new CodedError('VERSION_MISMATCH', `${problem}; upgrade imru`);
  }
  for (let at = (records.wholeBytes = HEADER_BYTES); at + RECORD_HEAD_BYTES <= bytes.length;) {
    const end = at + RECORD_HEAD_BYTES + view.getUint32(at, true);
    if (end > bytes.length || !readRecord(bytes[at + 4]!, bytes.subarray(at + RECORD_HEAD_BYTES, end), records)) break;
    at = records.wholeBytes = end;
  }
  return records;
}

function readRecord(kind: number, body: Uint8Array, records: Records): boolean {
  const view = viewOf(body);
  try {
    if (kind === Kind.note) records.notes.push(JSON.parse(textOf(body)) as Signed<Note>);
    else if (kind === Kind.batch) {
      records.batches.push({
        driver: view.getUint32(0, true),
        evaluator: view.getUint32(4, true),
        attempt: view.getUint32(8, true),
        shiftMs: view.getFloat64(12, true),
        through: view.getFloat64(20, true),
        spans: body.subarray(BATCH_HEAD_BYTES),
      });
    } else if (kind === Kind.archive) {
      const length = view.getUint32(0, true);
      const totals: unknown = JSON.parse(textOf(body.subarray(4 + 4 * length)));
      const steps = new Float32Array(length);
      for (let i = 0; i < length; i++) steps[i] = view.getFloat32(4 + 4 * i, true);
      records.archive = { totals, steps };
    } else return false;
    return true;
  } catch {
    return false;
  }
}

const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
