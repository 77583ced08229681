import type { TaskId } from '#api/report.js';
import { decodeValue } from '#engine/codec.js';
import { toFailure } from '#engine/failure.js';
import type { Scope } from '#engine/scope.js';
import { NO_SUBJECT, Phase } from '#engine/spans.js';
import type { ReceivedFrame } from '#protocol/frame.js';
import type { DriverMessage, FleetMessage, Setup, StartMappers, StartUpdate } from '#protocol/messages.js';
import { Attempt } from './attempt.js';
import type { Acquired, HeldData } from './held-data.js';
import { Mappers } from './mappers.js';
import type { Ports } from './ports.js';
import type { Role } from './role.js';
import { SpanRecorder } from './span-recorder.js';
import { Updater } from './updater.js';

type RunMessage = Exclude<DriverMessage, FleetMessage | Setup | { type: 'clock' }>;

/** An evaluator's part in one run: it obeys the run's driver, and keeps what outlives an attempt. */
export class Loan {
  private readonly acquired = new Map<number, Acquired>();
  private readonly spans?: SpanRecorder;
  /** The latest attempt's, even once it has stopped. */
  private role?: Role;
  private disposed = false;

  private constructor(
    private readonly ports: Ports,
    private readonly setup: Setup,
    private readonly scope: Omit<Scope, 'attempt'>,
    private readonly data: HeldData,
  ) {
    this.spans = setup.trace && new SpanRecorder(ports, setup.trace);
  }

  /** Undefined if the job's module does not load. */
  static async begin(ports: Ports, setup: Setup, data: HeldData): Promise<Loan | undefined> {
    const { partitions, seed } = setup;
    const { logger, disposing } = ports;
    const files = ports.openFiles?.();
    try {
      const scope = {
        job: await ports.loadJob(setup),
        params: decodeValue(setup.params),
        partitions,
        seed,
        logger,
        files,
        disposing,
      };
      ports.tell({ type: 'online' });
      return new Loan(ports, setup, scope, data);
    } catch (error) {
      ports.tell({ type: 'broken', failure: toFailure(error) });
      return undefined;
    }
  }

  hearClock(driverMs: number): void {
    this.spans?.hearClock(driverMs);
  }

  receive(frame: ReceivedFrame): void {
    if (frame.run === this.setup.run) this.role?.attempt.receive(frame);
  }

  async obey(message: RunMessage): Promise<void> {
    switch (message.type) {
      case 'start-mappers': {
        const attempt = this.beginAttempt(message, message.partitions[0]?.index ?? 0);
        await this.release(attempt, new Set(message.partitions.map(({ index }) => index)));
        this.role = new Mappers(attempt, this.setup, message, this.acquired, this.data);
        return;
      }
      case 'start-update': {
        const attempt = this.beginAttempt(message, 'update');
        await this.release(attempt, new Set());
        this.role = new Updater(attempt, message, this.updater?.position);
        return;
      }
      case 'go':
        return this.updater?.go();
      case 'pause':
      case 'give':
      case 'take':
      case 'settle':
        return this.role?.onMoveOrder(message);
      case 'checkpoint':
        return this.updater?.requestCheckpoint(message.snapshots);
      case 'stored':
        return this.updater?.onStored(message.bytes);
      case 'stop':
        await this.halt();
        this.spans?.begin(Phase.recovery, NO_SUBJECT, 0);
        await this.disposeTasks();
        this.spans?.end();
        return this.ports.tell({ type: 'stopped', attempt: message.attempt, heldRound: this.updater?.position?.round });
      case 'close':
        await this.end(message.save);
        return this.ports.tell({ type: 'closed' });
    }
  }

  /** Disposes of the tasks and the data. With `save`, the position that it keeps is sent first. */
  async end(save = false): Promise<void> {
    const { role } = this;
    if (!role) return;
    await this.halt();
    if (save) this.updater?.sendPosition();
    this.spans?.close();
    await this.disposeTasks();
    await this.release(role.attempt, new Set());
    this.role = undefined;
  }

  private get updater(): Updater | undefined {
    return this.role instanceof Updater ? this.role : undefined;
  }

  private beginAttempt(start: StartMappers | StartUpdate, blamed: TaskId): Attempt {
    this.disposed = false;
    this.spans?.beginAttempt(start.attempt);
    return new Attempt(this.ports, { ...this.scope, attempt: start.attempt }, this.setup, start, blamed, this.spans);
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
    for (const [index, loaded] of this.acquired) {
      if (kept.has(index)) continue;
      this.acquired.delete(index);
      await attempt.cleanUp(index, () => loaded.dispose());
    }
  }
}
