import type { EvaluatorId, RunNumber } from './messages.js';

export const FrameKind = { credit: 0, input: 1, partial: 2 } as const;

/** What the update evaluator decides for a round, carried by the frames of its input. */
export const RoundFlag = { largeInput: 1, largeTotal: 2, snapshot: 4, lap: 8 } as const;

/** A piece of a value on its way between two evaluators, or credits for more of them. */
export interface Frame {
  kind: (typeof FrameKind)[keyof typeof FrameKind];
  flags: number;
  attempt: number;
  round: number;
  /** The partitions that a partial covers. */
  start: number;
  end: number;
  /** 0 for a piece of the head, else which lane's next chunk this is, from 1. */
  lane: number;
  /** The length of the whole head, or the number of credits. */
  count: number;
  payload: Uint8Array;
}

const MAGIC = 0x6d69;
/** A multiple of 8, so that a payload behind it is aligned for any typed array. */
const HEADER_BYTES = 48;
/** Copying a payload this small behind its header costs less than a second ZeroMQ frame. */
const COPY_BYTES = 16 * 1024;

/** Headers are written here and then copied: Buffer's own methods check far more, which a small round would feel. */
const header = new Uint8Array(HEADER_BYTES);
const fields = new DataView(header.buffer);

/** Whose frames these are. Each run counts its evaluators and attempts from 0, so the run is part of it. */
export interface Origin {
  run: RunNumber;
  sender: EvaluatorId;
}

/** A large payload is not copied: it must stay unchanged until it has arrived. */
export function encodeFrame({ run, sender }: Origin, frame: Frame, sequence: number): Uint8Array[] {
  const { payload } = frame;
  const joined = payload.length <= COPY_BYTES;
  const bytes = Buffer.allocUnsafe(HEADER_BYTES + (joined ? payload.length : 0));
  fields.setUint16(0, MAGIC, true);
  header[2] = frame.kind;
  header[3] = frame.flags;
  fields.setUint32(4, sender, true);
  fields.setUint32(8, frame.attempt, true);
  fields.setUint32(12, frame.round, true);
  fields.setUint32(16, frame.start, true);
  fields.setUint32(20, frame.end, true);
  fields.setUint32(24, frame.lane, true);
  fields.setUint32(28, frame.count, true);
  fields.setFloat64(32, sequence, true);
  fields.setFloat64(40, run, true);
  bytes.set(header);
  if (!joined) return [bytes, payload];
  bytes.set(payload, HEADER_BYTES);
  return [bytes];
}

/** `sequence` counts the frames from that sender to this evaluator in the attempt, from 0. */
export type ReceivedFrame = Frame & Origin & { sequence: number };

/** Undefined for anything that is no frame. */
export function decodeFrame(parts: readonly Buffer[]): ReceivedFrame | undefined {
  const bytes = parts[0];
  const second = parts[1];
  if (!bytes || bytes.length < HEADER_BYTES || parts.length > 2) return undefined;
  const read = new DataView(bytes.buffer, bytes.byteOffset, HEADER_BYTES);
  if (read.getUint16(0, true) !== MAGIC || bytes[2]! > FrameKind.partial) return undefined;
  if (second && bytes.length > HEADER_BYTES) return undefined;
  return {
    kind: bytes[2] as Frame['kind'],
    flags: bytes[3]!,
    run: read.getFloat64(40, true),
    sender: read.getUint32(4, true),
    attempt: read.getUint32(8, true),
    round: read.getUint32(12, true),
    start: read.getUint32(16, true),
    end: read.getUint32(20, true),
    lane: read.getUint32(24, true),
    count: read.getUint32(28, true),
    sequence: read.getFloat64(32, true),
    payload: second ?? new Uint8Array(bytes.buffer, bytes.byteOffset + HEADER_BYTES, bytes.length - HEADER_BYTES),
  };
}
