import { assert, defined } from '#api/assert.js';
import { toThrown } from '#engine/failure.js';
import { MapTask } from '#engine/map-task.js';
import { Phase } from '#engine/spans.js';
import type { Settle, Take } from '#protocol/move-messages.js';
import type { Attempt } from './attempt.js';
import type { Acquired } from './held-data.js';

/** A partition is taken only if it should leave the evaluator within this share of its memory limit. */
const MOST_MEMORY = 0.8;

interface Piece {
  loaded?: Acquired;
  task?: MapTask;
  /** Whether the evaluator had it before this move. */
  settled?: boolean;
}

/**
 * A mapper evaluator's part in moves. A partition that it takes is not mapped until the driver has checked its data and
 * sent `settle`. Nothing that the job throws here fails a task.
 */
export class Handover {
  /** Resolves when it runs none of the job's code. */
  idle = Promise.resolve();
  private readonly taken = new Map<number, Piece>();
  /** How many times it has settled. A move's remaining work is dropped once that changes. */
  private settlements = 0;

  constructor(
    private readonly attempt: Attempt,
    private readonly tasks: Map<number, MapTask>,
    private readonly acquired: Map<number, Acquired>,
    private readonly acquire: (index: number, part: Uint8Array) => Promise<Acquired>,
  ) {}

  give(partitions: number[], round: number): void {
    const { ports, scope } = this.attempt;
    this.each(
      partitions.map((index) => ({ index })),
      Phase.checkpoint,
      round,
      async ({ index }) => {
        const snapshot = await defined(this.tasks.get(index), 'a giver to have the partition').snapshot();
        ports.tell({ type: 'given', attempt: scope.attempt, partition: index, snapshot });
      },
    );
  }

  take({ partitions, round }: Take): void {
    const { ports, scope } = this.attempt;
    this.each(partitions, Phase.load, 0, async ({ index, part, snapshot }) => {
      const count = Math.max(1, this.tasks.size + this.taken.size);
      if (ports.memoryShare() * (1 + 1 / count) > MOST_MEMORY)
        throw new RangeError('it would come too near --memory-mb');
      const piece: Piece = {};
      this.taken.set(index, piece);
      const loaded = (piece.loaded = await this.acquire(index, part));
      piece.task = await MapTask.create(scope, loaded);
      if (snapshot) await piece.task.restore(snapshot, round);
      ports.tell({ type: 'taken', attempt: scope.attempt, partition: index, fingerprint: loaded.fingerprint });
    });
  }

  /** It works even after a halt, since the driver counts on the data being here in the next attempt. */
  settle({ partitions }: Settle): void {
    const { attempt, tasks, acquired, taken } = this;
    this.settlements++;
    this.idle = this.idle.then(async () => {
      const pieces = new Map(taken);
      for (const [index, task] of tasks) pieces.set(index, { task, loaded: acquired.get(index), settled: true });
      for (const index of pieces.keys()) acquired.delete(index);
      tasks.clear();
      taken.clear();
      for (const index of partitions) {
        const { task, loaded } = pieces.get(index) ?? {};
        assert(task && loaded, 'an evaluator is settled only with what it has');
        tasks.set(index, task);
        acquired.set(index, loaded);
        pieces.delete(index);
      }
      const problems = await this.discard(pieces);
      attempt.ports.tell({ type: 'settled', attempt: attempt.scope.attempt, problems });
    });
  }

  /** Disposes of the partitions that were taken but never settled. */
  async dispose(): Promise<void> {
    await this.discard(this.taken);
    this.taken.clear();
  }

  /** Works through a move's partitions, up to the first that throws. */
  private each<T extends { index: number }>(
    items: T[],
    phase: Phase,
    round: number,
    work: (item: T) => Promise<void>,
  ): void {
    const { attempt, settlements } = this;
    const { ports, scope } = attempt;
    const tryItem = async (item: T): Promise<boolean> => {
      const reason = await this.attend(item.index, () => work(item));
      if (reason !== undefined) ports.tell({ type: 'balked', attempt: scope.attempt, partition: item.index, reason });
      return reason === undefined;
    };
    const tryAll = async (): Promise<void> => {
      for (const item of items) {
        if (settlements !== this.settlements) return;
        if (!(await attempt.perform(item.index, phase, round, () => tryItem(item)))) return;
      }
    };
    this.idle = this.idle.then(() => attempt.drive(tryAll));
  }

  private async discard(pieces: Map<number, Piece>): Promise<string[]> {
    const problems: string[] = [];
    for (const [index, { task, loaded, settled }] of pieces) {
      // What the driver has not accepted may be other data than the partition's, so no later run may find it.
      const unload = () => (!settled && loaded?.forget ? loaded.forget() : loaded?.dispose());
      for (const work of [() => task?.dispose(), unload]) {
        const reason = await this.attend(index, work);
        if (reason !== undefined) problems.push(`disposing of partition ${index} threw ${reason}`);
      }
    }
    return problems;
  }

  /** Runs the job's code, with the driver told whose it is, and returns what it threw. */
  private async attend(index: number, work: () => Promise<void> | undefined): Promise<string | undefined> {
    const { ports } = this.attempt;
    ports.enter(index, true);
    try {
      await work();
      return undefined;
    } catch (error) {
      const { name, message } = toThrown(error);
      return `${name}: ${message}`;
    } finally {
      ports.enter(undefined, true);
    }
  }
}
