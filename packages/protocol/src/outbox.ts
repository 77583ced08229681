// The layout of an evaluator's segment: a word that says whether it sleeps, a queue of headers for each peer, and then
// the payloads of the round that is under way. A queue has one writer and one reader, and neither ever takes a lock.
import { HEADER_WORDS, readHeader, writeHeader } from './frame.js';
import type { Frame, Origin, ReceivedFrame } from './frame.js';
import type { OwnSegment, PeerSegment, Segment } from './shared-memory.js';

/** A cache line. What two processes write lies on different lines. */
const LINE_WORDS = 16;
const LINE_BYTES = 4 * LINE_WORDS;

const ASLEEP = 0;

/** In a slot, behind the header: where the payload lies. */
const PAYLOAD_AT = HEADER_WORDS;
const PAYLOAD_BYTES = HEADER_WORDS + 1;
const SLOT_WORDS = LINE_WORDS;
/** A power of two, so that a queue's counts may wrap. */
const SLOTS = 64;

/** In a queue: the writer's count, the reader's count, whether the reader has mapped the segment, and the slots. */
const WRITTEN = 0;
const READ = LINE_WORDS;
const ATTACHED = LINE_WORDS + 1;
const FIRST_SLOT = 2 * LINE_WORDS;
const QUEUE_WORDS = FIRST_SLOT + SLOTS * SLOT_WORDS;
const QUEUES = 64;

const CONTROL_BYTES = 4 * (LINE_WORDS + QUEUES * QUEUE_WORDS);
const GROWTH_BYTES = 64 * 1024;

/** The writer's side of a queue. */
export interface Queue {
  /** Its first word. */
  readonly start: number;
  written: number;
}

const sharedBuffers = new WeakSet<ArrayBufferLike>();

export function isShared(bytes: Uint8Array): boolean {
  return sharedBuffers.has(bytes.buffer);
}

/**
 * A view up to the next power of two. V8 counts a view's length as allocated memory, so one of the whole mapping would
 * set off garbage collections.
 */
function viewUpTo(segment: Segment, end: number): Uint8Array {
  const buffer = segment.view(1 << (32 - Math.clz32(end - 1)));
  sharedBuffers.add(buffer);
  return new Uint8Array(buffer);
}

/**
 * What an evaluator sends to the others of its host, in one attempt. Every frame of a round has been used by the time
 * its total is in, so the next round writes over the payloads, and no reader has to hand them back.
 */
export class Outbox {
  private readonly words: Uint32Array;
  private bytes: Uint8Array;
  private queues = 0;
  private round = 0;
  /** Where this round's payloads end. */
  private used = CONTROL_BYTES;
  private reserved = CONTROL_BYTES;
  /** The payload that was written last, and where. A broadcast sends it to many peers, but writes it once. */
  private last?: Uint8Array;
  private lastAt = 0;

  private constructor(
    readonly segment: OwnSegment,
    private readonly origin: Origin,
  ) {
    this.bytes = viewUpTo(segment, CONTROL_BYTES);
    this.words = new Uint32Array(this.bytes.buffer);
  }

  static of(segment: OwnSegment | undefined, origin: Origin): Outbox | undefined {
    if (segment?.reserve(CONTROL_BYTES)) return new Outbox(segment, origin);
    segment?.close();
    return undefined;
  }

  /** Undefined when all are taken. */
  addQueue(): Queue | undefined {
    return this.queues < QUEUES ? { start: LINE_WORDS + this.queues++ * QUEUE_WORDS, written: 0 } : undefined;
  }

  /** False if the reader is not there yet, or there is no room. */
  put(queue: Queue, frame: Frame, sequence: number): boolean {
    const { words } = this;
    const { start, written } = queue;
    if (words[start + ATTACHED] === 0 || (written - Atomics.load(words, start + READ)) >>> 0 === SLOTS) return false;
    const { payload } = frame;
    const at = payload.length === 0 ? 0 : this.place(payload, frame.round);
    if (at === undefined) return false;
    const slot = start + FIRST_SLOT + (written % SLOTS) * SLOT_WORDS;
    writeHeader(words, slot, this.origin, frame, sequence);
    words[slot + PAYLOAD_AT] = at;
    words[slot + PAYLOAD_BYTES] = payload.length;
    // Last, so that a writer that dies or freezes on the way has sent nothing.
    this.segment.publish(words, start + WRITTEN, (queue.written = (written + 1) >>> 0));
    return true;
  }

  /** Lets go of the last payload, which is garbage once its round is over. */
  endRound(): void {
    this.last = undefined;
  }

  /** While it is set, whoever sends to this evaluator rings its bell. */
  setAsleep(asleep: boolean): void {
    Atomics.store(this.words, ASLEEP, asleep ? 1 : 0);
  }

  /** Copies a payload into the segment, and returns its offset, or undefined if there is no room. */
  private place(payload: Uint8Array, round: number): number | undefined {
    if (round > this.round) {
      this.round = round;
      this.used = CONTROL_BYTES;
    } else if (payload === this.last) return this.lastAt;
    const at = this.used;
    const end = at + ((payload.length + LINE_BYTES - 1) & -LINE_BYTES);
    if (end > this.reserved && !this.grow(end)) return undefined;
    this.segment.write(this.bytes, at, payload);
    this.used = end;
    this.last = payload;
    return (this.lastAt = at);
  }

  private grow(end: number): boolean {
    const size = Math.ceil(end / GROWTH_BYTES) * GROWTH_BYTES;
    if (!this.segment.reserve(size)) return false;
    this.reserved = size;
    if (size > this.bytes.length) this.bytes = viewUpTo(this.segment, size);
    return true;
  }
}

/** A peer's outbox, as the reader of one of its queues sees it. */
export class PeerOutbox {
  private readonly words: Uint32Array;
  private bytes: Uint8Array;
  private read = 0;

  constructor(
    readonly segment: PeerSegment,
    private readonly queue: number,
  ) {
    this.bytes = viewUpTo(segment, CONTROL_BYTES);
    this.words = new Uint32Array(this.bytes.buffer);
    Atomics.store(this.words, queue + ATTACHED, 1);
  }

  hasFrame(): boolean {
    return Atomics.load(this.words, this.queue + WRITTEN) !== this.read;
  }

  /** The next frame. Its payload stays in the peer's memory, and is good until its round is over. */
  take(): ReceivedFrame {
    const { words, queue, read } = this;
    const slot = queue + FIRST_SLOT + (read % SLOTS) * SLOT_WORDS;
    const at = words[slot + PAYLOAD_AT]!;
    const end = at + words[slot + PAYLOAD_BYTES]!;
    if (end > this.bytes.length) this.bytes = viewUpTo(this.segment, end);
    const frame = readHeader(words, slot, new Uint8Array(this.bytes.buffer, at, end - at));
    Atomics.store(words, queue + READ, (this.read = (read + 1) >>> 0));
    return frame;
  }

  /**
   * Rings the peer's bell if it sleeps. The writer puts a frame and then reads the flag; the peer sets the flag and then
   * looks for frames. All four are atomic, so at least one of the two sees what the other did.
   */
  wake(): void {
    if (Atomics.load(this.words, ASLEEP) === 1 && Atomics.exchange(this.words, ASLEEP, 0) === 1) this.segment.ring();
  }
}
