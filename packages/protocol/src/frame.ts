import type { EvaluatorId, RunNumber } from './ids.js';

export const FrameKind = { credit: 0, input: 1, partial: 2, offer: 3, clear: 4 } as const;

/** What the update evaluator decides for a round, carried by the frames of its input. */
export const RoundFlag = { largeInput: 1, largeTotal: 2, snapshot: 4, lap: 8 } as const;

/**
 * What one evaluator sends to another: a piece of an `input` or a `partial`, `credit` for more pieces, an `offer` of
 * shared memory, or `clear`, which says that the input has left the update evaluator's host.
 */
export interface Frame {
  kind: (typeof FrameKind)[keyof typeof FrameKind];
  flags: number;
  attempt: number;
  round: number;
  /** The partitions that a partial covers. */
  start: number;
  end: number;
  /** Which slice of a partial's lanes this is, from 1, or 0 for the partial itself. */
  slice: number;
  /** 0 for a piece of the head, else which lane's next chunk this is, from 1, or `BARE`. */
  lane: number;
  /** The length of the whole head, the code of a bare array's kind, the number of credits, or an offer's queue. */
  count: number;
  payload: Uint8Array;
}

/** In place of a lane: the payload is the whole value, which is one typed array. */
export const BARE = 0xfff_ffff;

/** Whose frames these are. Each run counts its evaluators and attempts from 0, so the run is part of it. */
export interface Origin {
  run: RunNumber;
  sender: EvaluatorId;
}

/** `sequence` counts the frames from that sender to this evaluator in the attempt, from 0. */
export type ReceivedFrame = Frame & Origin & { sequence: number };

const MAGIC = 0x6d69;
/** An even number, so that a payload behind the header is aligned for any typed array. */
export const HEADER_WORDS = 12;
const HEADER_BYTES = 4 * HEADER_WORDS;
const WORD = 0x1_0000_0000;
/** Copying a payload this small behind its header costs less than a second ZeroMQ frame. */
const COPY_BYTES = 16 * 1024;

/** A socket's buffers need not be aligned, so their headers pass through here. */
const scratch = new Uint32Array(HEADER_WORDS);
const scratchBytes = new Uint8Array(scratch.buffer);

export function writeHeader(words: Uint32Array, at: number, origin: Origin, frame: Frame, sequence: number): void {
  words[at] = MAGIC | (frame.kind << 16) | (frame.flags << 24);
  words[at + 1] = origin.sender;
  words[at + 2] = frame.attempt;
  words[at + 3] = frame.round;
  words[at + 4] = frame.start;
  words[at + 5] = frame.end;
  words[at + 6] = frame.lane;
  words[at + 7] = frame.count;
  words[at + 8] = sequence;
  // The smallest rounds would use up 32 bits in about a week, so both counts have 16 more.
  words[at + 9] = sequence < WORD && frame.round < WORD ? 0 : (sequence / WORD) | ((frame.round / WORD) << 16);
  words[at + 10] = origin.run;
  words[at + 11] = frame.slice;
}

export function readHeader(words: Uint32Array, at: number, payload: Uint8Array): ReceivedFrame {
  const high = words[at + 9]!;
  return {
    kind: ((words[at]! >>> 16) & 0xff) as Frame['kind'],
    flags: words[at]! >>> 24,
    sender: words[at + 1]!,
    attempt: words[at + 2]!,
    round: high === 0 ? words[at + 3]! : (high >>> 16) * WORD + words[at + 3]!,
    start: words[at + 4]!,
    end: words[at + 5]!,
    slice: words[at + 11]!,
    lane: words[at + 6]!,
    count: words[at + 7]!,
    sequence: high === 0 ? words[at + 8]! : (high & 0xffff) * WORD + words[at + 8]!,
    run: words[at + 10]!,
    payload,
  };
}

/** A large payload is not copied: it must stay unchanged until it has arrived. */
export function encodeFrame(origin: Origin, frame: Frame, sequence: number): Uint8Array[] {
  const { payload } = frame;
  const joined = payload.length <= COPY_BYTES;
  const bytes = Buffer.allocUnsafe(HEADER_BYTES + (joined ? payload.length : 0));
  writeHeader(scratch, 0, origin, frame, sequence);
  bytes.set(scratchBytes);
  if (!joined) return [bytes, payload];
  bytes.set(payload, HEADER_BYTES);
  return [bytes];
}

/** Undefined for anything that is no frame. */
export function decodeFrame(parts: readonly Buffer[]): ReceivedFrame | undefined {
  const bytes = parts[0];
  const second = parts[1];
  if (!bytes || bytes.length < HEADER_BYTES || parts.length > 2) return undefined;
  if (second && bytes.length > HEADER_BYTES) return undefined;
  const { buffer, byteOffset, length } = bytes;
  scratchBytes.set(new Uint8Array(buffer, byteOffset, HEADER_BYTES));
  const payload = second ?? new Uint8Array(buffer, byteOffset + HEADER_BYTES, length - HEADER_BYTES);
  const frame = readHeader(scratch, 0, payload);
  return (scratch[0]! & 0xffff) === MAGIC && frame.kind <= FrameKind.clear ? frame : undefined;
}
