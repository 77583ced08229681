import { FrameKind, encodeFrame } from './frame.js';
import type { Frame, Origin, ReceivedFrame } from './frame.js';
import type { EvaluatorId } from './ids.js';
import type { Transmit } from './links.js';
import { Outbox, PeerOutbox, isShared } from './outbox.js';
import type { Queue } from './outbox.js';
import type { SharedMemory } from './shared-memory.js';

/** The longest that `wait` blocks the thread at a time. */
const BLOCK_MS = 4;

export interface TransportOptions {
  origin: Origin;
  attempt: number;
  /** The peers' addresses. A move may add to them. */
  addresses: ReadonlyMap<EvaluatorId, string>;
  sendBySocket(peer: EvaluatorId, parts: Uint8Array[]): void;
  /** Without it, sockets carry everything. */
  memory?: SharedMemory;
  /** Called with each frame, in its sender's order. */
  onFrame(frame: ReceivedFrame): void;
  /** Called from the event loop when frames may be waiting in shared memory. */
  onRing(): void;
}

class Peer {
  /** Whether this evaluator has tried to offer it shared memory. */
  offered = false;
  /** Its queue in this evaluator's outbox. */
  queue?: Queue;
  /** Its own outbox, once that is mapped. */
  outbox?: PeerOutbox;
  /** The sequence of the next frame to deliver. */
  next = 0;
  /** Frames that overtook an earlier one, as one by memory may overtake one by socket. By their sequence. */
  readonly ahead = new Map<number, ReceivedFrame>();
}

/**
 * Carries one attempt's frames. Each goes through shared memory if it can and by socket if not, and the receiver puts
 * them back in order. So nothing waits for memory, for room in it, or for a peer to map it.
 */
export class Transport {
  /** The latest round that used a socket. */
  socketRound = 0;
  private readonly peers = new Map<EvaluatorId, Peer>();
  private readonly readable: Peer[] = [];
  private memory?: SharedMemory;
  private outbox?: Outbox;
  private firstRound?: number;
  private closed = false;

  constructor(private readonly options: TransportOptions) {
    this.memory = options.memory;
  }

  readonly send: Transmit = (id, frame, sequence) => {
    if (this.closed) return;
    const peer = this.peers.get(id) ?? this.addPeer(id);
    if (peer.outbox && peer.queue && this.outbox!.put(peer.queue, frame, sequence)) {
      return peer.outbox.wake();
    }
    // Memory is offered from the second round on, so that setting it up delays neither a start nor a recovery.
    if (!peer.offered && frame.round > (this.firstRound ??= frame.round)) this.offer(id, peer);
    // A payload in shared memory is copied, since ZeroMQ's thread may read it after the segment is unmapped.
    this.post(id, isShared(frame.payload) ? { ...frame, payload: new Uint8Array(frame.payload) } : frame, sequence);
  };

  /** Takes a frame that came by socket. */
  receive(frame: ReceivedFrame): void {
    const { attempt, addresses } = this.options;
    if (this.closed || frame.attempt !== attempt || !addresses.has(frame.sender)) return;
    const peer = this.peers.get(frame.sender) ?? this.addPeer(frame.sender);
    if (frame.kind === FrameKind.offer) return this.attach(peer, frame);
    this.socketRound = Math.max(this.socketRound, frame.round);
    this.deliver(peer, frame);
  }

  /** Delivers the frames that wait in shared memory. */
  poll(): void {
    const { readable } = this;
    for (let i = 0; i < readable.length; i++) {
      const peer = readable[i]!;
      while (peer.outbox!.hasFrame()) this.deliver(peer, peer.outbox!.take());
    }
  }

  /**
   * Delivers the frames in shared memory, and says whether there were any. If not, the next one calls `onRing`. With
   * `mayBlock` it first blocks for a moment, since a turn of the event loop would cost more than a small round does.
   */
  wait(mayBlock: boolean): boolean {
    const { outbox } = this;
    if (!outbox) return false;
    // A bell may ring late, for a frame that has been read already.
    do {
      outbox.setAsleep(true);
      // A frame may have come before its sender could know to ring.
      if (this.hasFrames()) break;
      if (!mayBlock || !outbox.segment.block(BLOCK_MS)) return false;
    } while (!this.hasFrames());
    outbox.setAsleep(false);
    this.poll();
    return true;
  }

  endRound(): void {
    this.outbox?.endRound();
  }

  /** No payload that it has delivered may be touched afterwards. */
  close(): void {
    this.closed = true;
    for (const peer of this.readable.splice(0)) peer.outbox!.segment.close();
    this.outbox?.segment.close();
    this.outbox = undefined;
  }

  private hasFrames(): boolean {
    const { readable } = this;
    for (let i = 0; i < readable.length; i++) if (readable[i]!.outbox!.hasFrame()) return true;
    return false;
  }

  private addPeer(id: EvaluatorId): Peer {
    const peer = new Peer();
    this.peers.set(id, peer);
    return peer;
  }

  private post(id: EvaluatorId, frame: Frame, sequence: number): void {
    this.socketRound = Math.max(this.socketRound, frame.round);
    this.options.sendBySocket(id, encodeFrame(this.options.origin, frame, sequence));
  }

  /** A frame that a broken connection has lost holds back all that follow it; the sender reports the break. */
  private deliver(peer: Peer, frame: ReceivedFrame): void {
    if (frame.sequence > peer.next) return void peer.ahead.set(frame.sequence, frame);
    if (frame.sequence < peer.next) return;
    peer.next++;
    this.options.onFrame(frame);
    while (peer.ahead.size > 0 && peer.ahead.has(peer.next)) {
      const held = peer.ahead.get(peer.next)!;
      peer.ahead.delete(peer.next++);
      this.options.onFrame(held);
    }
  }

  private offer(id: EvaluatorId, peer: Peer): void {
    const { origin, attempt, addresses } = this.options;
    peer.offered = true;
    if (!this.memory?.isNear(addresses.get(id)!)) return;
    const onRing = (): void => this.options.onRing();
    this.outbox ??= Outbox.of(this.memory.create(onRing), origin);
    if (!this.outbox) return (this.memory = undefined);
    peer.queue = this.outbox.addQueue();
    if (!peer.queue) return;
    const payload = Buffer.from(this.outbox.segment.name);
    const address = { kind: FrameKind.offer, flags: 0, attempt, round: 0, start: 0, end: 0, slice: 0, lane: 0 };
    this.post(id, { ...address, count: peer.queue.start, payload }, 0);
  }

  /** An offer is answered with one, since a writer needs the reader's segment to tell whether it sleeps. */
  private attach(peer: Peer, { sender, count, payload }: ReceivedFrame): void {
    if (!peer.offered) this.offer(sender, peer);
    if (!peer.queue || peer.outbox) return;
    const segment = this.memory?.open(Buffer.from(payload).toString());
    if (!segment) return;
    peer.outbox = new PeerOutbox(segment, count);
    this.readable.push(peer);
    // If this evaluator began to wait before it had an outbox, it is not marked asleep, and no peer would ring.
    this.options.onRing();
  }
}
