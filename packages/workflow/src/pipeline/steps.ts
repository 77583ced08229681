import { writeFileSync } from 'node:fs';
import { CodedError } from '#api/errors.js';
import { stepLogOf, tallyOf } from '#store/workflow/read.js';
import type { Stamp, Step, StepMemory } from '#store/workflow/records.js';
import { failureOf } from '../failure.js';
import type { Ending, Manager } from '../manager.js';
import type { Runner } from '../runner.js';
import { schedule } from '../scheduler.js';
import type { Task } from '../scheduler.js';
import type { PipelineReport } from '../types.js';
import { endOrphan } from './command.js';
import type { LoadedPipeline, LoadedStep } from './load.js';
import { stampOf, whyRun } from './stamp.js';
import type { Memories } from './stamp.js';
import { StepRun } from './step-run.js';

const isDone = ({ status }: Step): boolean => status === 'succeeded' || status === 'cached';
const wantsEvaluators = ({ kind, status }: Step): boolean =>
  kind !== 'command' && (status === 'pending' || status === 'running');

/** Takes each step of a pipeline to its end. */
export class Steps {
  private readonly records: ReadonlyMap<string, Step>;
  private readonly unclaimed: Set<LoadedStep>;

  constructor(
    private readonly manager: Manager,
    private readonly runner: Runner,
    private readonly pipeline: LoadedPipeline,
  ) {
    this.records = manager.journal.steps;
    this.unclaimed = new Set(pipeline.steps);
  }

  /** `memories` are what is known of the steps so far, and `restarted` those that must run whatever is known. */
  async run(memories: Memories, restarted: ReadonlySet<string>): Promise<PipelineReport> {
    const { manager, pipeline, records } = this;
    const { runId } = manager.folder;
    const steps = pipeline.steps.map(({ name, work }): Step => ({
      name,
      kind: work.kind,
      after: pipeline.graph.before(name),
      status: 'pending',
    }));
    const resumed = manager.journal.startedAt !== undefined;
    manager.record({ type: 'started', runId, kind: 'pipeline', resumed, steps });
    await this.recall(memories, restarted).catch(manager.halt);
    await schedule(pipeline.maxParallel, () => this.next(), manager.halt);
    for (const { name, status } of records.values())
      if (status === 'pending') this.update(name, { status: 'cancelled' });

    const { status, error } = manager.end(() => this.verdict());
    const reports = [...records.values()].map(({ name, status, reason, runId, tries, error, log }) => [
      name,
      { status, reason, runId, tries, error, log },
    ]);
    return { runId, status, steps: Object.fromEntries(reports) as PipelineReport['steps'], error };
  }

  /** A restart is stored before any step runs, so that it outlives this manager. */
  private async recall(memories: Memories, restarted: ReadonlySet<string>): Promise<void> {
    for (const { keeper } of memories.values()) if (keeper) await endOrphan(keeper);
    const names = new Set([...this.manager.journal.memory.keys(), ...this.records.keys()]);
    const recalled = (name: string): StepMemory | null => {
      // What a step that is no longer there has written may since be another's.
      const memory = this.records.has(name) ? memories.get(name) : undefined;
      return restarted.has(name) ? { state: 'restarted' } : memory ? { ...memory, keeper: undefined } : null;
    };
    this.manager.record({ type: 'memory', steps: Object.fromEntries([...names].map((it) => [it, recalled(it)])) });
  }

  private next(): Task | undefined {
    if (this.manager.signal.aborted) return undefined;
    for (const step of this.unclaimed) {
      const { status, after } = this.records.get(step.name)!;
      if (status !== 'pending' || !after.every((name) => isDone(this.records.get(name)!))) continue;
      this.unclaimed.delete(step);
      return async () => {
        await this.take(step).catch((error: unknown) => this.fail(step, error));
        // The commands that are left may take hours, for which the hosts need not be held.
        if (![...this.records.values()].some(wantsEvaluators)) await this.runner.closeFleet();
      };
    }
    return undefined;
  }

  private async take(loaded: LoadedStep): Promise<void> {
    const { manager, runner, pipeline } = this;
    const step = (await loaded.reload?.()) ?? loaded;
    const { name } = step;
    const scope = { home: runner.home, signal: manager.signal };
    const stamp = await stampOf(step, pipeline.source.folder, manager.journal.memory, scope);
    const memory = manager.journal.memory.get(name);
    const reason = await whyRun(step, memory, stamp, scope);
    if (reason === undefined) return this.update(name, { status: 'cached', runId: memory!.runId });
    const missing = step.inputs.find((input) => !Object.hasOwn(stamp.inputs, input.name));
    if (missing) throw new CodedError('BAD_INPUT', `its input ${missing.name} is missing`);
    await this.runWithRetries(step, stamp, reason);
    this.update(name, { status: 'succeeded', endedAt: Date.now() });
  }

  private async runWithRetries(step: LoadedStep, stamp: Stamp, why: string): Promise<void> {
    const { manager, runner } = this;
    const context = { manager, runner, cwd: this.pipeline.source.folder, ways: () => this.rivalsOf(step) };
    const started = { status: 'running' as const, log: stepLogOf(manager.folder, step.name), startedAt: Date.now() };
    manager.folder.lock.assertHeld();
    writeFileSync(started.log, '');
    for (let tries = 1, reason = why; ; tries++) {
      const run = new StepRun(step, stamp, context);
      this.update(step.name, { ...started, reason, tries, runId: run.runId });
      try {
        return await run.run();
      } catch (thrown) {
        const { status, error } = failureOf(thrown);
        if (tries > step.retries || status === 'cancelled' || manager.signal.aborted) throw thrown;
        reason = `retry ${tries} of ${step.retries}, as ${error.message}`;
      }
    }
  }

  private fail({ name }: LoadedStep, thrown: unknown): void {
    const endedAt = Date.now();
    if (this.manager.signal.aborted) return this.update(name, { status: 'cancelled', endedAt });
    const error = failureOf(thrown).error.message;
    const log = stepLogOf(this.manager.folder, name);
    if (!this.records.get(name)!.log && this.manager.folder.lock.held) writeFileSync(log, `${error}\n`);
    this.update(name, { status: 'failed', error, log, endedAt });
    for (const later of this.pipeline.graph.descendantsOf(name)) {
      if (this.records.get(later)!.status === 'pending')
        this.update(later, { status: 'blocked', reason: `${name} failed` });
    }
  }

  /** How many steps may want evaluators while this one has them, itself included. */
  private rivalsOf({ name }: LoadedStep): number {
    const { graph, maxParallel } = this.pipeline;
    const open = [...this.records.values()].filter((it) => wantsEvaluators(it) && graph.areIndependent(name, it.name));
    // Of a chain, only the first can be running.
    const heads = open.filter((it, i) =>
      open.slice(0, i).every((earlier) => graph.areIndependent(earlier.name, it.name)),
    );
    return Math.min(maxParallel, heads.length);
  }

  private update(name: string, changes: Partial<Step>): void {
    const step = { ...this.records.get(name)!, ...changes };
    const tally = tallyOf([...new Map(this.records).set(name, step).values()]);
    this.manager.record({ type: 'step', step, tally });
  }

  private verdict(): Ending {
    const failed = [...this.records.values()].filter(({ status }) => status === 'failed');
    if (failed.length === 0) return { status: 'succeeded' };
    const message = failed.map(({ name, error }) => `step ${name} failed: ${error}`).join('\n');
    return { status: 'failed', error: { code: 'STEPS_FAILED', message } };
  }
}
