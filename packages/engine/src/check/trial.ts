import type { Job } from '#api/job.js';
import type { Logger } from '#api/tokens.js';
import { decodeValue } from '../codec.js';
import { copyValue } from '../copy.js';
import type { Disposing } from '../disposal.js';
import { fingerprintData } from '../fingerprint.js';
import { loadPartition } from '../load.js';
import type { LoadedPartition } from '../load.js';
import { LocalFold } from '../local-fold.js';
import { filesOf } from '../local-files.js';
import { MapTask, SharedInput } from '../map-task.js';
import type { Plan } from '../plan.js';
import type { Scope } from '../scope.js';
import { UpdateTask, decodePosition, encodePosition } from '../update-task.js';
import type { Advance, Position } from '../update-task.js';
import { firstDifference } from './difference.js';
import { Found } from './finding.js';
import type { Call } from './finding.js';
import type { Conditions } from './trials.js';

export interface Subject {
  /** Evaluates the job's module afresh, as a new evaluator does. */
  importJob(): Promise<Job>;
  plan: Plan;
  logger: Logger;
  disposing?: Disposing;
}

export interface Observer {
  /** Makes a call into the job's code. */
  call<T>(call: Call, body: () => T): Promise<Awaited<T>>;
  /** Is shown each value that must be the same in every trial. */
  see(call: Call, value: unknown): void;
}

interface Slot {
  scope: Scope;
  loaded: LoadedPartition;
  dataPrint?: string;
  mapper?: MapTask;
}

/** The trial guards the input itself, in every round. */
class UnguardedInput extends SharedInput {
  override assertUnchanged(): void {}
}

/** One run of a job in this process. A scope stands for an evaluator: it has its own module and parameters. */
export class Trial {
  rounds = 0;
  finished = false;
  stateful = false;
  private slots: Slot[] = [];
  private snapshots: Uint8Array[] = [];
  private updateScope!: Scope;
  private updater?: UpdateTask;

  constructor(
    private readonly subject: Subject,
    private readonly conditions: Conditions,
    private readonly observer: Observer,
  ) {}

  async run(maxRounds: number): Promise<void> {
    try {
      await this.startEvaluators();
      let position = await this.advance({ round: 0, task: 'update', stage: 'initialize' }, (task) => task.initialize());
      while (position && this.rounds < maxRounds) position = await this.runRound(position);
      this.finished = !position;
    } finally {
      await this.stopEvaluators();
    }
  }

  private async runRound(position: Position): Promise<Position | undefined> {
    const { rebuild, replay, snapshots } = this.conditions;
    const round = ++this.rounds;
    if (snapshots && this.stateful && round > 1) await this.takeSnapshots();
    if (rebuild === 'evaluators') await this.startEvaluators();
    if (rebuild === 'mappers') await this.buildMappers();
    if (rebuild === 'update') await this.buildUpdater();
    const from = rebuild ? decodePosition(encodePosition(position)) : position;
    if (replay) {
      await this.mapReduce(from);
      if (this.stateful) await this.buildMappers();
    }
    const total = await this.mapReduce(from);
    return this.advance({ round, task: 'update', stage: 'update' }, (task) => task.update(total, from));
  }

  /** Metrics are left out of what is compared: they decide nothing, and may well be timings. */
  private async advance(call: Call, body: (task: UpdateTask) => Promise<Advance>): Promise<Position | undefined> {
    const { position, record, result = record.result } = await this.observer.call(call, () => body(this.updater!));
    const { input, state } = position ?? {};
    this.observer.see(call, { done: !position, input, state, result: result && decodeValue(result) });
    return position;
  }

  private async mapReduce(position: Position): Promise<unknown> {
    const { observer, slots, rounds: round } = this;
    const { guard, spread } = this.conditions;
    const share = (): SharedInput => new UnguardedInput(copyValue(position.input, 'input'), round);
    const shared = share();
    const guardInput = (call: Call): void => {
      const difference = guard && firstDifference(position.input, shared.value, 'input');
      if (difference) throw new Found('INPUT_MUTATED', call, 'changed its input', { difference });
    };
    // Any evaluator may reduce, also one that has mapped nothing.
    const { job, params } = spread ? this.updateScope : slots[0]!.scope;
    const reducing: Call = { round, stage: 'reduce' };
    const fold = new LocalFold(job.reduce, slots.length, { params, input: shared.value });
    for (const [task, { mapper, loaded, dataPrint }] of slots.entries()) {
      const call: Call = { round, task, stage: 'map' };
      const [output, partial] = await observer.call(call, async () => {
        const given = await mapper!.map(spread ? share() : shared);
        return [given, fold.lift(given)];
      });
      guardInput(call);
      if (guard && fingerprintData(loaded.data) !== dataPrint)
        throw new Found('DATA_MUTATED', call, 'changed its data');
      observer.see(call, output);
      await observer.call(reducing, () => fold.add(task, partial));
      guardInput(reducing);
    }
    observer.see(reducing, fold.total);
    return fold.total;
  }

  private async takeSnapshots(): Promise<void> {
    for (const [task, { mapper }] of this.slots.entries()) {
      const call: Call = { round: this.rounds - 1, task, stage: 'snapshot' };
      this.snapshots[task] = await this.observer.call(call, () => mapper!.snapshot());
    }
  }

  private async startEvaluators(): Promise<void> {
    await this.stopEvaluators();
    const { parts, inMemory } = this.subject.plan;
    let shared: Scope | undefined;
    for (const [task, part] of parts.entries()) {
      const scope = this.conditions.spread ? await this.newScope() : (shared ??= await this.newScope());
      const call: Call = { round: this.rounds, task, stage: 'load' };
      const loaded = await this.observer.call(call, () => loadPartition(scope, task, part, inMemory));
      this.slots.push({ scope, loaded });
      this.observer.see(call, loaded.data);
    }
    // Taken after all loads, so that one which overwrites another's data is not blamed on map().
    if (this.conditions.guard) for (const slot of this.slots) slot.dataPrint = fingerprintData(slot.loaded.data);
    await this.buildMappers();
    this.updateScope = await this.newScope();
    await this.buildUpdater();
  }

  private async newScope(): Promise<Scope> {
    const { plan, logger, disposing } = this.subject;
    const job = await this.observer.call({ round: this.rounds, stage: 'import' }, () => this.subject.importJob());
    const { attempt = 0 } = this.conditions;
    const params = copyValue(plan.params, 'params');
    const { parts, seed } = plan;
    return { job, params, partitions: parts.length, seed, attempt, logger, files: filesOf(plan), disposing };
  }

  private async buildMappers(): Promise<void> {
    const { observer, rounds: round } = this;
    await this.disposeMappers();
    for (const [task, slot] of this.slots.entries()) {
      const create = async (): Promise<MapTask> => (slot.mapper = await MapTask.create(slot.scope, slot.loaded));
      const mapper = await observer.call({ round, task, stage: 'init' }, create);
      this.stateful ||= mapper.stateful;
      const snapshot = this.snapshots[task];
      if (snapshot) await observer.call({ round, task, stage: 'restore' }, () => mapper.restore(snapshot, round - 1));
    }
  }

  private async buildUpdater(): Promise<void> {
    await this.disposeUpdater();
    const call: Call = { round: this.rounds, task: 'update', stage: 'init' };
    await this.observer.call(call, async () => (this.updater = await UpdateTask.create(this.updateScope)));
  }

  private async stopEvaluators(): Promise<void> {
    await this.disposeUpdater();
    await this.disposeMappers();
    for (const { loaded } of this.slots.splice(0)) await dispose(loaded);
  }

  private async disposeMappers(): Promise<void> {
    for (const slot of this.slots) slot.mapper = await dispose(slot.mapper);
  }

  private async disposeUpdater(): Promise<void> {
    this.updater = await dispose(this.updater);
  }
}

/** As in a run, a failure to clean up changes no outcome. */
async function dispose(task?: { dispose(): Promise<void> }): Promise<undefined> {
  await task?.dispose().catch(() => {});
  return undefined;
}
