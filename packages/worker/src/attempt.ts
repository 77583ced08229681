import type { TaskId } from '#api/report.js';
import { toFailure } from '#engine/failure.js';
import type { Failure } from '#engine/failure.js';
import type { Scope } from '#engine/scope.js';
import { NO_SUBJECT, Phase, peerSubject } from '#engine/spans.js';
import { Exchange } from '#protocol/exchange.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { Arrival } from '#protocol/round.js';
import { FrameKind } from '#protocol/frame.js';
import type { ReceivedFrame } from '#protocol/frame.js';
import { Links } from '#protocol/links.js';
import type { Setup, StartMappers, StartUpdate } from '#protocol/messages.js';
import type { Settle } from '#protocol/move-messages.js';
import { Transport } from '#protocol/transport.js';
import { InjectedFaults } from './injected-faults.js';
import type { PeerSockets, Ports } from './ports.js';
import type { SpanRecorder } from './span-recorder.js';

const BREATHE_EVERY_MS = 10;
/** After a round that brings this much, waits go through the event loop, from which its garbage is collected. */
const LARGE_ROUND_BYTES = 1024 * 1024;

/** Unwinds an attempt's work once it has halted. */
class Halted extends Error {}

/** What the tasks of one evaluator share in one attempt: their links, their faults, and the way they stop. */
export class Attempt {
  readonly exchange: Exchange;
  /** Undefined unless some are asked for. */
  readonly faults?: InjectedFaults;
  halted = false;
  /** Whether to tell the driver of each task that is entered, so that it can blame a crash on that task. */
  announce = true;
  private readonly sockets: PeerSockets;
  private readonly addresses: Map<EvaluatorId, string>;
  private readonly transport: Transport;
  private readonly links: Links;
  private arrival?: Arrival;
  private wake?: () => void;
  /** The round that arrived last. */
  private round = 0;
  private receivedBytes = 0;
  /** The latest round that brought `LARGE_ROUND_BYTES`. */
  private largeRound = 0;
  /** When the event loop last had a turn. */
  private breathedAt = 0;
  /** The clock's latest reading. `enter` takes it from `needsBreath`, which saves another reading. */
  private now = 0;

  constructor(
    readonly ports: Ports,
    readonly scope: Scope,
    { run, chunkBytes, sharedMemory }: Setup,
    private readonly start: StartMappers | StartUpdate,
    /** The task that is blamed for a failure outside any task's code, such as in the reduction. */
    private blamed: TaskId,
    readonly spans: SpanRecorder | undefined,
  ) {
    const { attempt, routes, peers, faults } = start;
    if (faults.length > 0) this.faults = new InjectedFaults(faults, ports);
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
    this.blamed = partitions[0] ?? this.blamed;
  }

  /** Like `drive`, for the work that runs the rounds. It closes the transport afterwards. */
  async driveRounds(work: () => Promise<void>): Promise<void> {
    await this.drive(work);
    // `halt` would be too early: a map that is under way still hands in its output, which is then combined with
    // partials that lie in shared memory. Reading those once they are unmapped would crash the process.
    this.transport.close();
  }

  /** Runs `work` until it ends, or until the attempt halts, which is no error. */
  async drive(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Halted)) this.fail(this.blamed, error);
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

  /** Whether the event loop is due a turn. Short maps and rounds in a row would keep timers and messages waiting. */
  needsBreath(): boolean {
    return (this.now = this.ports.now()) - this.breathedAt > BREATHE_EVERY_MS;
  }

  /** Gives the event loop a turn, and reads the frames that have come meanwhile. */
  async breathe(): Promise<void> {
    await this.ports.breathe();
    this.transport.poll();
    this.now = this.breathedAt = this.ports.now();
  }

  /**
   * Notes that a task's code is about to run, and returns the time. Call `needsBreath` just before, and `leave` after.
   * `perform` does all three, but costs promises that a small round would feel.
   */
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
    if (!task.needsDisposal && !this.faults) return;
    await this.cleanUp(id, async () => {
      this.faults?.reach(id, 'dispose');
      await task.dispose();
    });
  }

  /** The next input or total. It returns a promise only if the value does not come during a short blocking wait. */
  nextArrival(): Arrival | Promise<Arrival> {
    while (!this.arrival && !this.halted && this.transport.wait(this.mayBlock()));
    const { arrival } = this;
    if (!arrival) return this.until(() => this.arrival !== undefined).then(() => this.nextArrival());
    this.arrival = undefined;
    this.round = arrival.round;
    this.announce = arrival.round <= this.start.announceUntilRound;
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
    // Resolving a promise twice calls into Node's `multipleResolves` hook, which would take a tenth of a small round.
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

  /**
   * Whether to block the thread until the next frame comes. Only the event loop reads sockets and writes announcements,
   * so not in or just after a round that needed it.
   */
  private mayBlock(): boolean {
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
      this.fail(this.blamed, error);
    }
    if (timed) this.spans?.end();
  }
}
