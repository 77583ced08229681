import type { EvaluatorId } from './messages.js';

export const FrameKind = { credit: 0, input: 1, partial: 2 } as const;

/** What the update evaluator decides for a round, carried by the frames of its input. */
export const RoundFlag = { largeInput: 1, largeTotal: 2, snapshot: 4 } as const;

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
const HEADER_BYTES = 40;
/** Copying a payload this small behind its header costs less than a second ZeroMQ frame. */
const COPY_BYTES = 16 * 1024;

/** A large payload is not copied: it must stay unchanged until it has arrived. */
export function encodeFrame(sender: EvaluatorId, frame: Frame, sequence: number): Uint8Array[] {
  const { payload } = frame;
  const joined = payload.length <= COPY_BYTES;
  const bytes = Buffer.allocUnsafe(HEADER_BYTES + (joined ? payload.length : 0));
  bytes.writeUInt16LE(MAGIC, 0);
  bytes[2] = frame.kind;
  bytes[3] = frame.flags;
  bytes.writeUInt32LE(sender, 4);
  bytes.writeUInt32LE(frame.attempt, 8);
  bytes.writeUInt32LE(frame.round, 12);
  bytes.writeUInt32LE(frame.start, 16);
  bytes.writeUInt32LE(frame.end, 20);
  bytes.writeUInt32LE(frame.lane, 24);
  bytes.writeUInt32LE(frame.count, 28);
  bytes.writeDoubleLE(sequence, 32);
  if (!joined) return [bytes, payload];
  bytes.set(payload, HEADER_BYTES);
  return [bytes];
}

/** `sequence` counts the frames from that sender to this evaluator in the attempt, from 0. */
export type ReceivedFrame = Frame & { sender: EvaluatorId; sequence: number };

/** Undefined for anything that is no frame. */
export function decodeFrame(parts: readonly Buffer[]): ReceivedFrame | undefined {
  const [bytes, second] = parts;
  if (!bytes || bytes.length < HEADER_BYTES || parts.length > 2) return undefined;
  if (bytes.readUInt16LE(0) !== MAGIC || bytes[2]! > FrameKind.partial) return undefined;
  if (second && bytes.length > HEADER_BYTES) return undefined;
  return {
    kind: bytes[2] as Frame['kind'],
    flags: bytes[3]!,
    sender: bytes.readUInt32LE(4),
    attempt: bytes.readUInt32LE(8),
    round: bytes.readUInt32LE(12),
    start: bytes.readUInt32LE(16),
    end: bytes.readUInt32LE(20),
    lane: bytes.readUInt32LE(24),
    count: bytes.readUInt32LE(28),
    sequence: bytes.readDoubleLE(32),
    payload: second ?? bytes.subarray(HEADER_BYTES),
  };
}
