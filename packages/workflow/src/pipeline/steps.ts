import { writeFileSync } from 'node:fs';
import { CodedError } from '#api/errors.js';
import { recount, stepLogOf, tallyOf } from '#store/workflow/read.js';
import { MAX_NAMED_FAILURES } from '#store/workflow/words.js';
import type { Stamp, Step, StepMemory, Tally } from '#store/workflow/records.js';
import { plural } from '#text';
import { failureOf } from '../failure.js';
import type { Ending, Manager } from '../manager.js';
import type { Runner } from '../runner.js';
import { schedule } from '../scheduler.js';
import type { Task } from '../scheduler.js';
import type { PipelineReport } from '../types.js';
import { Agenda } from './agenda.js';
import { endOrphan } from './command.js';
import type { LoadedPipeline } from './load.js';
import { changedOutputs, stampOf, surveyOutputs, whyRun } from './stamp.js';
import type { Memories } from './stamp.js';
import { StepRun } from './step-run.js';
import type { LoadedStep } from './step.js';

/** Takes each step of a pipeline to its end. */
export class Steps {
  private readonly records: ReadonlyMap<string, Step>;
  private readonly agenda: Agenda;
  private readonly tally: Tally;
  /** The steps that want evaluators, now or later. */
  private readonly wanting: Set<string>;

  constructor(
    private readonly manager: Manager,
    private readonly runner: Runner,
    private readonly pipeline: LoadedPipeline,
  ) {
    this.records = manager.journal.steps;
    this.agenda = new Agenda(pipeline);
    this.tally = tallyOf([], pipeline.steps.length);
    this.wanting = new Set(pipeline.steps.filter(({ work }) => work.kind !== 'command').map(({ name }) => name));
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
    const reports = [...records.values()].map(({ name, status, reason, runId, tries, error, log, warning }) => [
      name,
      { status, reason, runId, tries, error, log, warning },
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
    const step = this.manager.signal.aborted ? undefined : this.agenda.take();
    if (!step) return undefined;
    return async () => {
      await this.take(step).catch((error: unknown) => this.fail(step, error));
      // The commands that are left may take hours, for which the hosts need not be held.
      if (this.wanting.size === 0) await this.runner.closeFleet();
    };
  }

  private async take(loaded: LoadedStep): Promise<void> {
    const { manager, runner, pipeline } = this;
    const step = (await loaded.reload?.()) ?? loaded;
    const { name } = step;
    const scope = { home: runner.home, signal: manager.signal };
    const stamp = await stampOf(step, pipeline.source.folder, manager.journal.memory, scope);
    const memory = manager.journal.memory.get(name);
    const reason = await whyRun(step, memory, stamp, scope);
    if (reason === undefined) {
      const warning = await changedOutputs(step, memory, scope);
      // An earlier release kept no record of the outputs, so changes are noticed from now on.
      if (!memory!.written) {
        manager.record({
          type: 'memory',
          steps: { [name]: { ...memory!, written: await surveyOutputs(step, scope) } },
        });
      }
      this.update(name, { status: 'cached', runId: memory!.runId, warning });
      if (warning) manager.record({ type: 'warning', message: warning });
      return;
    }
    const missing = step.inputs.find((input) => !Object.hasOwn(stamp.inputs, input.name));
    if (missing) throw new CodedError('BAD_INPUT', `its input ${missing.name} is missing`);
    await this.runWithRetries(step, stamp, reason);
    this.update(name, { status: 'succeeded', endedAt: Date.now() });
  }

  private async runWithRetries(step: LoadedStep, stamp: Stamp, why: string): Promise<void> {
    const { manager, runner } = this;
    const context = { manager, runner, cwd: this.pipeline.source.folder, ways: () => this.rivals() };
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

  /** How many steps may want evaluators at once. Of a chain, only the first can be running. */
  private rivals(): number {
    const { graph, maxParallel } = this.pipeline;
    const behind = new Set(graph.descendantsOf(...this.wanting));
    return Math.min(maxParallel, [...this.wanting].filter((name) => !behind.has(name)).length);
  }

  private update(name: string, changes: Partial<Step>): void {
    const before = this.records.get(name)!;
    const step = { ...before, ...changes };
    recount(this.tally, before.status, step.status);
    if (step.status !== 'running') this.wanting.delete(name);
    if (step.status === 'succeeded' || step.status === 'cached') this.agenda.finish(name);
    this.manager.record({ type: 'step', step, tally: { ...this.tally } });
  }

  private verdict(): Ending {
    const failed = [...this.records.values()].filter(({ status }) => status === 'failed');
    if (failed.length === 0) return { status: 'succeeded' };
    const lines = failed.slice(0, MAX_NAMED_FAILURES).map(({ name, error }) => `step ${name} failed: ${error}`);
    if (failed.length > lines.length) lines.push(`and ${plural(failed.length - lines.length, 'more step')} failed`);
    const message = lines.join('\n');
    return { status: 'failed', error: { code: 'STEPS_FAILED', message } };
  }
}
