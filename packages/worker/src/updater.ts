import { NO_SUBJECT, Phase } from '#engine/spans.js';
import { UpdateTask, decodePosition, encodePosition, isReported } from '#engine/update-task.js';
import type { Advance, Position } from '#engine/update-task.js';
import type { StartUpdate } from '#protocol/messages.js';
import type { MoveOrder } from '#protocol/move-messages.js';
import type { Attempt } from './attempt.js';
import { Progress } from './progress.js';
import type { Role } from './role.js';

/** The update task: it broadcasts an input, waits for the total, and updates. */
export class Updater implements Role {
  readonly finished: Promise<void>;
  private readonly progress: Progress;
  private task?: UpdateTask;
  /** Whether the driver lets rounds begin: true from `go` until `pause`. */
  private mayRun = false;
  private checkpoint?: { snapshots: boolean };
  private updatedAt = 0;
  private readonly lapMs?: number;
  private readonly roundLimit: number;
  private lapEndedAt = -Infinity;
  private lastRoundMs = 0;

  /** Undefined while the job's code has it, and so after that code throws. */
  position?: Position;

  constructor(
    readonly attempt: Attempt,
    { from, lapMs, roundLimit = Infinity }: StartUpdate,
    held: Position | undefined,
  ) {
    this.lapMs = lapMs;
    this.roundLimit = roundLimit;
    this.progress = new Progress(attempt.ports, attempt.scope.attempt);
    if (from !== 'initialize') this.position = from === 'held' ? held : decodePosition(from);
    this.finished = attempt.driveRounds(() => this.run()).then(() => this.progress.flush());
  }

  go(): void {
    this.mayRun = true;
    this.attempt.notify();
  }

  onMoveOrder(order: MoveOrder): void {
    const { attempt } = this;
    if (order.type === 'pause') this.mayRun = false;
    if (order.type !== 'settle') return;
    attempt.reroute(order);
    attempt.ports.tell({ type: 'settled', attempt: order.attempt, problems: [] });
  }

  onStored(bytes: number): void {
    this.progress.onStored(bytes);
    this.attempt.notify();
  }

  requestCheckpoint(snapshots: boolean): void {
    this.checkpoint = { snapshots };
  }

  /** The rounds up to the position go first: they must be in the log before its checkpoint is on disk. */
  sendPosition(): void {
    if (!this.position) return;
    const { ports, scope, spans } = this.attempt;
    this.progress.flush();
    const before = ports.now();
    spans?.begin(Phase.checkpoint, NO_SUBJECT, this.position.round, before);
    const position = encodePosition(this.position);
    ports.tell({ type: 'position', attempt: scope.attempt, position, costMs: ports.now() - before });
    spans?.end();
  }

  async dispose(): Promise<void> {
    if (this.task) await this.attempt.dispose('update', this.task);
  }

  private async run(): Promise<void> {
    const { attempt } = this;
    const phase = attempt.scope.attempt === 0 ? Phase.load : Phase.recovery;
    const task = await attempt.perform('update', phase, 0, async () => {
      attempt.faults?.reach('update', 'init');
      return (this.task = await UpdateTask.create(attempt.scope));
    });
    attempt.ports.tell({ type: 'ready', attempt: attempt.scope.attempt, stateful: false });
    await attempt.until(() => this.mayRun);
    this.updatedAt = attempt.ports.now();
    if (!this.position) this.accept(await attempt.perform('update', Phase.update, 0, () => task.initialize()));
    while (this.position) {
      if (this.position.round >= this.roundLimit) return this.haltAtLimit(this.position.round);
      if (this.progress.isFull) await attempt.until(() => !this.progress.isFull);
      await this.runRound(task, this.position);
      const collecting = attempt.endRound();
      if (collecting) await collecting;
      if (!this.mayRun && this.position) await this.pause(this.position.round);
    }
  }

  private haltAtLimit(round: number): Promise<void> {
    const { attempt } = this;
    this.progress.flush();
    attempt.ports.tell({ type: 'at-limit', attempt: attempt.scope.attempt, round });
    return attempt.until(() => false);
  }

  private async pause(round: number): Promise<void> {
    const { attempt } = this;
    this.progress.flush();
    attempt.ports.tell({ type: 'paused', attempt: attempt.scope.attempt, round });
    await attempt.until(() => this.mayRun);
    this.updatedAt = attempt.ports.now();
  }

  private async runRound(task: UpdateTask, position: Position): Promise<void> {
    const { attempt } = this;
    const round = position.round + 1;
    const lap = this.lapMs !== undefined && this.updatedAt + this.lastRoundMs - this.lapEndedAt >= this.lapMs;
    if (attempt.needsBreath()) await attempt.breathe();
    this.broadcast(round, position.input, lap);
    const next = attempt.nextArrival();
    const { value: total, snapshot } = next instanceof Promise ? await next : next;
    if (attempt.needsBreath()) await attempt.breathe();
    attempt.enter('update', Phase.update, round);
    let advance: Advance;
    try {
      attempt.faults?.reach('update', 'reduce');
      this.position = undefined;
      attempt.faults?.reach('update', 'update');
      advance = await task.update(total, position);
    } catch (error) {
      throw attempt.blame('update', error);
    } finally {
      attempt.leave();
    }
    this.accept(advance);
    if (lap) this.lapEndedAt = this.updatedAt;
    // A request that came in mid-round waits for the next, if it needs snapshots that this one did not ask for.
    if (this.checkpoint?.snapshots !== snapshot) return;
    this.checkpoint = undefined;
    this.sendPosition();
  }

  private broadcast(round: number, input: unknown, lap: boolean): void {
    const { attempt } = this;
    attempt.enter('update', Phase.broadcast, round);
    try {
      attempt.faults?.reach('update', 'broadcast');
      attempt.exchange.broadcast(round, input, this.checkpoint?.snapshots ?? false, lap);
    } catch (error) {
      throw attempt.blame('update', error);
    } finally {
      attempt.leave();
    }
  }

  private accept({ record, position, result }: Advance): void {
    const { ports, scope } = this.attempt;
    const now = ports.now();
    this.lastRoundMs = now - this.updatedAt;
    // Spelt out, as V8 takes a tenth of a small round to spread it.
    const timed = { round: record.round, metrics: record.metrics, result: record.result, durationMs: this.lastRoundMs };
    if (isReported(record)) this.progress.add(timed);
    // An empty report restarts the driver's round time-out, which must not include `initialize`.
    else ports.tell({ type: 'progress', attempt: scope.attempt, records: [] });
    this.updatedAt = now;
    this.position = position;
    if (!result) return;
    this.progress.flush();
    ports.tell({ type: 'done', attempt: scope.attempt, round: record.round, result });
  }
}
