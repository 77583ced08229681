import type { TaskId } from '#api/report.js';
import { decodeValue } from '#engine/codec.js';
import { toFailure } from '#engine/failure.js';
import type { LoadedPartition } from '#engine/load.js';
import type { Scope } from '#engine/scope.js';
import { NO_SUBJECT, Phase } from '#engine/spans.js';
import { decodeFrame } from '#protocol/frame.js';
import type { DriverMessage, Setup, StartMappers, StartUpdate } from '#protocol/messages.js';
import { Attempt } from './attempt.js';
import type { Role } from './attempt.js';
import { Mappers } from './mappers.js';
import type { Ports } from './ports.js';
import { SpanRecorder } from './span-recorder.js';
import { Updater } from './updater.js';

/** An evaluator's logic: it obeys the driver, and keeps what outlives an attempt. All its I/O is through `ports`. */
export class Evaluator {
  private run!: { setup: Setup; scope: Omit<Scope, 'attempt'> };
  private readonly held = new Map<number, LoadedPartition>();
  /** The latest attempt's, even once it has stopped. */
  private role?: Role;
  private spans?: SpanRecorder;
  private disposed = false;
  private obeyed = Promise.resolve();

  constructor(private readonly ports: Ports) {}

  /** Messages are obeyed in order. The promise rejects only on a bug of imru's. */
  onMessage(message: DriverMessage): Promise<void> {
    // The time of its arrival is the point of this one, so it does not wait its turn.
    if (message.type === 'clock') this.spans?.hearClock(message.driverMs);
    return (this.obeyed = this.obeyed.then(() => this.obey(message)));
  }

  onFrame(parts: readonly Buffer[]): void {
    const frame = decodeFrame(parts);
    if (frame) this.role?.attempt.receive(frame);
  }

  private get updater(): Updater | undefined {
    return this.role instanceof Updater ? this.role : undefined;
  }

  private async obey(message: DriverMessage): Promise<void> {
    switch (message.type) {
      case 'clock':
        return;
      case 'setup':
        return this.setUp(message);
      case 'start-mappers': {
        const attempt = this.open(message, message.partitions[0]!.index);
        await this.release(attempt, new Set(message.partitions.map(({ index }) => index)));
        this.role = new Mappers(attempt, this.run.setup, message, this.held);
        return;
      }
      case 'start-update': {
        const attempt = this.open(message, 'update');
        await this.release(attempt, new Set());
        this.role = new Updater(attempt, message, this.updater?.position);
        return;
      }
      case 'go':
        return this.updater?.go();
      case 'checkpoint':
        return this.updater?.requestCheckpoint(message.snapshots);
      case 'stop':
        await this.halt();
        this.spans?.begin(Phase.recovery, NO_SUBJECT, 0);
        await this.disposeTasks();
        this.spans?.end();
        return this.ports.tell({ type: 'stopped', attempt: message.attempt, heldRound: this.updater?.position?.round });
      case 'close':
        await this.halt();
        if (message.save) this.updater?.sendPosition();
        this.spans?.close();
        await this.disposeTasks();
        if (this.role) await this.release(this.role.attempt, new Set());
        return this.ports.tell({ type: 'closed' });
    }
  }

  private async setUp(setup: Setup): Promise<void> {
    const { partitions, seed } = setup;
    try {
      const job = await this.ports.loadJob(setup.job);
      const params = decodeValue(setup.params);
      this.run = {
        setup,
        scope: { job, params, partitions, seed, logger: this.ports.logger, files: this.ports.files },
      };
      this.spans = setup.trace && new SpanRecorder(this.ports, setup.trace);
      this.ports.tell({ type: 'online' });
    } catch (error) {
      this.ports.tell({ type: 'broken', failure: toFailure(error) });
    }
  }

  private open(start: StartMappers | StartUpdate, lead: TaskId): Attempt {
    const { setup, scope } = this.run;
    this.disposed = false;
    this.spans?.openAttempt(start.attempt);
    return new Attempt(this.ports, { ...scope, attempt: start.attempt }, setup.chunkBytes, start, lead, this.spans);
  }

  private async halt(): Promise<void> {
    this.role?.attempt.halt();
    await this.role?.finished;
  }

  private async disposeTasks(): Promise<void> {
    if (!this.disposed) await this.role?.dispose();
    this.disposed = true;
  }

  /** Disposes of the loaded partitions that are not among `kept`. */
  private async release(attempt: Attempt, kept: Set<number>): Promise<void> {
    for (const [index, loaded] of this.held) {
      if (kept.has(index)) continue;
      this.held.delete(index);
      await attempt.cleanUp(index, () => loaded.dispose());
    }
  }
}
