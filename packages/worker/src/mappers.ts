import { defined } from '#api/assert.js';
import { MapTask } from '#engine/map-task.js';
import { Phase } from '#engine/spans.js';
import type { Setup, StartMappers } from '#protocol/messages.js';
import type { MoveOrder } from '#protocol/move-messages.js';
import type { Attempt } from './attempt.js';
import { Handover } from './handover.js';
import type { Acquired, HeldData } from './held-data.js';
import { mapRound } from './map-round.js';
import type { Role } from './role.js';
import { Stopwatch } from './stopwatch.js';

/** An evaluator's mappers. */
export class Mappers implements Role {
  private readonly mapping: Promise<void>;
  private readonly tasks = new Map<number, MapTask>();
  private readonly handover: Handover;
  private readonly stopwatch: Stopwatch;

  constructor(
    readonly attempt: Attempt,
    private readonly setup: Setup,
    start: StartMappers,
    /** The run's partitions on this evaluator, which outlive the attempt. */
    private readonly acquired: Map<number, Acquired>,
    private readonly data: HeldData,
  ) {
    this.handover = new Handover(attempt, this.tasks, acquired, (index, part) =>
      data.acquire(attempt.scope, setup, index, part),
    );
    this.stopwatch = new Stopwatch(() => attempt.ports.now());
    this.mapping = attempt.driveRounds(async () => {
      await this.prepare(start);
      const mapping = { attempt, tasks: this.tasks, stopwatch: this.stopwatch, chunkBytes: setup.chunkBytes };
      for (;;) {
        const next = attempt.nextArrival();
        const arrival = next instanceof Promise ? await next : next;
        await mapRound(mapping, arrival);
        if (arrival.lap) this.reportLap(arrival.round);
      }
    });
  }

  get finished(): Promise<void> {
    return this.mapping.then(() => this.handover.idle);
  }

  onMoveOrder(order: MoveOrder): void {
    if (order.type === 'give') this.handover.give(order.partitions, order.round);
    if (order.type === 'take') this.handover.take(order);
    if (order.type !== 'settle') return;
    this.attempt.reroute(order);
    this.stopwatch.reset();
    this.handover.settle(order);
  }

  async dispose(): Promise<void> {
    await this.handover.dispose();
    for (const [index, task] of this.tasks) await this.attempt.dispose(index, task);
  }

  private async prepare({ partitions, round }: StartMappers): Promise<void> {
    const { attempt } = this;
    for (const { index, part, snapshot } of partitions) {
      await attempt.perform(index, this.acquired.has(index) ? Phase.recovery : Phase.load, 0, async () => {
        const loaded =
          this.acquired.get(index) ??
          (await this.load(index, defined(part, 'the part of a partition that is not loaded')));
        attempt.faults?.reach(index, 'init');
        const task = await MapTask.create(attempt.scope, loaded);
        this.tasks.set(index, task);
        if (!snapshot) return;
        attempt.spans?.begin(Phase.recovery, index, 0);
        await task.restore(snapshot, round);
      });
    }
    const stateful = [...this.tasks.values()].some((task) => task.stateful);
    attempt.ports.tell({ type: 'ready', attempt: attempt.scope.attempt, stateful });
  }

  private async load(index: number, part: Uint8Array): Promise<Acquired> {
    const { scope, ports } = this.attempt;
    this.attempt.faults?.reach(index, 'load');
    const loaded = await this.data.acquire(scope, this.setup, index, part);
    this.acquired.set(index, loaded);
    ports.tell({ type: 'loaded', partition: index, fingerprint: loaded.fingerprint, loadMs: loaded.loadMs });
    return loaded;
  }

  private reportLap(round: number): void {
    const { ports, scope } = this.attempt;
    const { balance, concurrency } = scope.job;
    const times = this.stopwatch.endLap(
      (index) => defined(this.acquired.get(index), 'a timed partition to be loaded').loadMs,
    );
    ports.tell({ type: 'lap', attempt: scope.attempt, round, ...times, balance, concurrency });
  }
}
