import type { TaskId } from '#api/report.js';
import { taskName, toFailure } from '#engine/failure.js';
import type { Failure } from '#engine/failure.js';
import type { Scope } from '#engine/scope.js';
import { NO_SUBJECT, Phase, peerSubject } from '#engine/spans.js';
import { Exchange } from '#protocol/exchange.js';
import type { Arrival } from '#protocol/round.js';
import type { FaultPoint } from '#protocol/faults.js';
import { FrameKind } from '#protocol/frame.js';
import type { ReceivedFrame } from '#protocol/frame.js';
import { Links } from '#protocol/links.js';
import type { EvaluatorId, Setup, StartMappers, StartUpdate } from '#protocol/messages.js';
import type { MoveOrder, Settle } from '#protocol/move-messages.js';
import { Transport } from '#protocol/transport.js';
import type { PeerSockets, Ports } from './ports.js';
import type { SpanRecorder } from './span-recorder.js';

const BREATHE_EVERY_MS = 10;
/** A round that brings this much is slow anyway, and its garbage is collected from the event loop. */
const LARGE_ROUND_BYTES = 1024 * 1024;

/** Unwinds an attempt's work once it has halted. */
class Halted extends Error {}

/** What the tasks of one evaluator share in one attempt: their links, their faults, and the way they stop. */
export class Attempt {
  readonly exchange: Exchange;
  halted = false;
  /** Whether the driver is told which task is entered. */
  announce = true;
  private readonly sockets: PeerSockets;
  private readonly addresses: Map<EvaluatorId, string>;
  private readonly transport: Transport;
  private readonly links: Links;
  private readonly calls: number[];
  private arrival?: Arrival;
  private wake?: () => void;
  private round = 0;
  private receivedBytes = 0;
  private largeRound = 0;
  private breathedAt = 0;
  private now = 0;

  constructor(
    readonly ports: Ports,
    readonly scope: Scope,
    { run, chunkBytes, sharedMemory }: Setup,
    private readonly start: StartMappers | StartUpdate,
    /** The task that answers for a failure in the reduction. */
    private lead: TaskId,
    readonly spans: SpanRecorder | undefined,
  ) {
    const { attempt, routes, peers, faults } = start;
    this.calls = faults.map(() => 0);
    this.addresses = new Map(peers);
    this.sockets = ports.connect(this.addresses, (peer) => {
      if (!this.halted) ports.tell({ type: 'link-lost', attempt, peer });
    });
    this.transport = new Transport({
      origin: { run, sender: start.evaluator },
      attempt,
      addresses: this.addresses,
      sendBySocket: (peer, parts) => this.sockets.send(peer, parts),
      memory: sharedMemory ? ports.memory : undefined,
      onFrame: (frame) => this.read(frame),
      onRing: () => this.notify(),
    });
    const links = (this.links = new Links(attempt, [...this.addresses.keys()], this.transport.send));
    const { partitions, params, job } = scope;
    const onSent = (): void => void this.endRound();
    const options = { attempt, partitions, chunkBytes, routes, reducer: job.reduce, params, links, onSent };
    this.exchange = new Exchange(options, (arrival) => {
      this.arrival = arrival;
      this.notify();
    });
  }

  /** Takes a frame that came by socket. */
  receive(frame: ReceivedFrame): void {
    if (!this.halted) this.transport.receive(frame);
  }

  /** Says that the buffers of a round are dead. The next round waits for a promise, if one is returned. */
  endRound(): Promise<void> | undefined {
    const { receivedBytes } = this;
    this.receivedBytes = 0;
    this.transport.endRound();
    return this.ports.endRound?.(receivedBytes);
  }

  reroute({ routes, peers, partitions }: Settle): void {
    for (const [peer, address] of peers) {
      this.addresses.set(peer, address);
      this.links.add(peer);
    }
    this.exchange.reroute(routes);
    this.lead = partitions[0] ?? this.lead;
  }

  /** Drives the line of work that runs the rounds. */
  async driveRounds(work: () => Promise<void>): Promise<void> {
    await this.drive(work);
    // Not on halting: a map that was under way still hands in its output, which meets values in shared memory.
    this.transport.close();
  }

  /** Runs a line of work, which ends early, and quietly, when the attempt halts. */
  async drive(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Halted)) this.fail(this.lead, error);
    }
  }

  /** Runs a piece of a task's work, unless the attempt has halted. An exception fails the task and halts the attempt. */
  async perform<T>(task: TaskId, phase: Phase, round: number, work: () => T | Promise<T>): Promise<T> {
    if (this.needsBreath()) await this.breathe();
    this.enter(task, phase, round);
    try {
      return await work();
    } catch (error) {
      throw this.blame(task, error);
    } finally {
      this.leave();
    }
  }

  /** Many short maps or rounds in a row would keep timers, credits and a stop waiting. It also reads the clock. */
  needsBreath(): boolean {
    return (this.now = this.ports.now()) - this.breathedAt > BREATHE_EVERY_MS;
  }

  async breathe(): Promise<void> {
    await this.ports.breathe();
    this.transport.poll();
    this.now = this.breathedAt = this.ports.now();
  }

  /** Begins what `perform` does, just after `needsBreath`. A round spells those steps out, which saves it promises. */
  enter(task: TaskId, phase: Phase, round: number): number {
    if (this.halted) throw new Halted();
    this.ports.enter(task, this.announce);
    // An announcement is a write, which may wait for the driver. That is not the task's time.
    if (this.announce) this.now = this.ports.now();
    this.spans?.begin(phase, task === 'update' ? NO_SUBJECT : task, round, this.now);
    return this.now;
  }

  /** Fails the task, and returns what to throw. */
  blame(task: TaskId, error: unknown): Error {
    this.fail(task, error);
    return new Halted();
  }

  leave(): void {
    this.spans?.end();
    this.ports.enter(undefined, this.announce);
  }

  /** Runs a task's clean-up. An exception fails the task, and the other tasks are still disposed. */
  async cleanUp(task: TaskId, work: () => Promise<void>): Promise<void> {
    this.ports.enter(task, true);
    // Never fatal: the instance is thrown away, and may have been stopped before it was ever used.
    await work().catch((error: unknown) => this.fail(task, error, { fatal: undefined }));
    this.ports.enter(undefined, true);
  }

  /** Each clean-up is announced to the driver, which is not worth it for a task that has none. */
  async dispose(id: TaskId, task: { needsDisposal: boolean; dispose(): Promise<void> }): Promise<void> {
    if (!task.needsDisposal && this.calls.length === 0) return;
    await this.cleanUp(id, async () => {
      this.reach(id, 'dispose');
      await task.dispose();
    });
  }

  /** Fires the injected faults that are due. */
  reach(task: TaskId, point: FaultPoint): void {
    if (this.calls.length === 0) return;
    this.start.faults.forEach((fault, i) => {
      if (fault.task !== task || fault.at !== point || ++this.calls[i]! !== fault.call) return;
      if (fault.action === 'throw') throw new Error(`injected fault in ${taskName(task)} at ${point}`);
      this.ports.enter(task, true);
      this.ports.injectFault(fault.action);
    });
  }

  /** A small round's value mostly comes through shared memory within the call, and needs no promise. */
  nextArrival(): Arrival | Promise<Arrival> {
    while (!this.arrival && !this.halted && this.transport.wait(this.isPatient()));
    const { arrival } = this;
    if (!arrival) return this.until(() => this.arrival !== undefined).then(() => this.nextArrival());
    this.arrival = undefined;
    this.round = arrival.round;
    this.announce = arrival.round <= this.start.markUntilRound;
    return arrival;
  }

  /** Waits for `condition`, which is tested again on each `notify`. */
  async until(condition: () => boolean): Promise<void> {
    while (!this.halted && !condition()) {
      if (this.transport.wait(false)) continue;
      await new Promise<void>((resolve) => (this.wake = resolve));
      this.breathedAt = this.ports.now();
    }
    if (this.halted) throw new Halted();
  }

  notify(): void {
    const { wake } = this;
    // Node hears of each promise that is resolved twice, which takes a tenth of a small round.
    this.wake = undefined;
    wake?.();
  }

  halt(): void {
    this.halted = true;
    this.sockets.close();
    this.notify();
  }

  fail(task: TaskId, error: unknown, override?: Partial<Failure>): void {
    const failure = { ...toFailure(error), ...override };
    this.ports.tell({ type: 'failed', attempt: this.scope.attempt, task, failure });
    this.halt();
  }

  /** Whether to hold the thread for the next frame: not if it may come by socket, or if a note waits to be written. */
  private isPatient(): boolean {
    return this.round > Math.max(this.transport.socketRound, this.largeRound) + 1 && !this.announce;
  }

  private read(frame: ReceivedFrame): void {
    if (this.halted) return;
    if ((this.receivedBytes += frame.payload.length) >= LARGE_ROUND_BYTES) this.largeRound = frame.round;
    // A frame that is read while the job's code awaits something is part of that code's span.
    const timed = frame.kind !== FrameKind.credit && !this.spans?.busy;
    const phase = frame.kind === FrameKind.input ? Phase.broadcast : Phase.reduce;
    if (timed) this.spans?.begin(phase, peerSubject(frame.sender), frame.round);
    try {
      this.exchange.receive(frame);
    } catch (error) {
      this.fail(this.lead, error);
    }
    if (timed) this.spans?.end();
  }
}

/** The mappers of an evaluator, or its update task, in one attempt. */
export interface Role {
  readonly attempt: Attempt;
  /** Resolves when the job is done or the attempt has halted, and none of the job's code is running. */
  readonly finished: Promise<void>;
  onMoveOrder(order: MoveOrder): void;
  dispose(): Promise<void>;
}
