import { FrameKind } from './frame.js';
import type { Frame, ReceivedFrame } from './frame.js';
import type { EvaluatorId } from './ids.js';

/** Delivers frames to a peer in order, and never blocks. `sequence` counts them. */
export type Transmit = (peer: EvaluatorId, frame: Frame, sequence: number) => void;

const WINDOW_BYTES = 16 * 1024 * 1024;
/** What a frame costs beside its payload, which bounds the number of tiny frames too. */
const FRAME_BYTES = 16 * 1024;
const NO_PAYLOAD = new Uint8Array(0);

class Link {
  credits = WINDOW_BYTES;
  /** What this end has taken in, and not yet credited back. */
  owed = 0;
  waiting: Frame[] = [];
  next = 0;
  sent = 0;
  received = 0;
}

/**
 * Flow control for one attempt. A link has a window of bytes in flight each way. A frame is credited back when it is
 * read, whatever becomes of it, so no link waits on another and there is no deadlock.
 */
export class Links {
  private readonly links: Map<EvaluatorId, Link>;
  /** How many frames wait for credits. */
  unsent = 0;
  private onDrained?: () => void;

  constructor(
    private readonly attempt: number,
    peers: EvaluatorId[],
    private readonly transmit: Transmit,
  ) {
    this.links = new Map(peers.map((peer) => [peer, new Link()]));
  }

  /** A link that is there already keeps its credits and its count of frames. */
  add(peer: EvaluatorId): void {
    if (!this.links.has(peer)) this.links.set(peer, new Link());
  }

  send(peer: EvaluatorId, frame: Frame): void {
    const link = this.links.get(peer)!;
    // `flush` spends new credits on waiting frames first, so if any are left, this frame overtakes none.
    if (link.credits > 0) {
      link.credits -= costOf(frame);
      return this.transmit(peer, frame, link.sent++);
    }
    link.waiting.push(frame);
    this.unsent++;
  }

  /** Counts a frame's credits, and says whether it carries data for this attempt. */
  accept(frame: ReceivedFrame): boolean {
    const link = this.links.get(frame.sender);
    if (!link || frame.attempt !== this.attempt) return false;
    // A broken connection comes back by itself, with frames missing. What follows the gap would be taken for them, so
    // nothing more is read; the sender reports the break.
    if (frame.sequence !== link.received) return false;
    link.received++;
    if (frame.kind === FrameKind.credit) {
      link.credits += frame.count;
      this.flush(frame.sender, link);
      return false;
    }
    link.owed += costOf(frame);
    if (link.owed >= WINDOW_BYTES / 4) {
      const credit = { ...frame, kind: FrameKind.credit, count: link.owed, payload: NO_PAYLOAD };
      this.transmit(frame.sender, credit, link.sent++);
      link.owed = 0;
    }
    return true;
  }

  /** Calls back once no frame waits for credits. */
  whenDrained(callback: () => void): void {
    if (this.unsent === 0) callback();
    else this.onDrained = callback;
  }

  private flush(peer: EvaluatorId, link: Link): void {
    // Any credit at all lets a frame out, so that one larger than the window still travels.
    while (link.credits > 0 && link.next < link.waiting.length) {
      const frame = link.waiting[link.next++]!;
      link.credits -= costOf(frame);
      this.unsent--;
      this.transmit(peer, frame, link.sent++);
    }
    if (link.next === link.waiting.length) link.next = link.waiting.length = 0;
    const callback = this.unsent === 0 ? this.onDrained : undefined;
    if (!callback) return;
    this.onDrained = undefined;
    callback();
  }
}

function costOf(frame: Frame): number {
  return FRAME_BYTES + frame.payload.length;
}
