import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { CodedError, JobFailedError } from '#api/errors.js';
import type { ErrorCode } from '#api/report.js';
import { isS3, resolvePath } from '#disk/paths.js';
import type { RunEvent } from '#driver';
import { lock } from '#driver/resume.js';
import { cancelled } from '#engine/failure.js';
import { toJson } from '#store/json.js';
import { endsMidLine } from '#store/lines.js';
import { stepLogOf } from '#store/workflow/read.js';
import type { Stamp, StepMemory } from '#store/workflow/records.js';
import { failureOf } from '../failure.js';
import { Manager } from '../manager.js';
import { saveResult, saveText } from '../results.js';
import { childId } from '../runner.js';
import type { Runner } from '../runner.js';
import { readSweep, storeSweep } from '../sweep/stored.js';
import { Trials } from '../sweep/trials.js';
import type { WorkflowEvent } from '../types.js';
import { runCommand } from './command.js';
import { EMPTY_FOLDER, countFiles, writeMark } from './content.js';
import type { Scope } from './content.js';
import { surveyOutputs, whatChanged } from './stamp.js';
import type { LoadedStep, Work } from './step.js';

export interface StepContext {
  manager: Manager;
  runner: Runner;
  cwd: string;
  /** How many steps may want evaluators at the same time as this one, itself included. */
  ways: () => number;
}

/** After these a checkpoint is still good. Any other failure would come again from it. */
const RESUMABLE: ErrorCode[] = [
  'CANCELLED',
  'ROUND_LIMIT',
  'RETRIES_EXHAUSTED',
  'UPDATE_LOST',
  'TOO_MANY_FAILURES',
  'LAUNCH_FAILED',
  'STORE_FAILED',
  'S3_FAILED',
  'RUN_LOCKED',
];

/** A job that failed before its first round has nothing to keep, and its stored plan may be what is wrong. */
function isWorthResuming(thrown: unknown, code: ErrorCode): boolean {
  const barren = code === 'RETRIES_EXHAUSTED' && thrown instanceof JobFailedError && thrown.report.rounds === 0;
  return RESUMABLE.includes(code) && !barren;
}

/** One try of a step. The journal calls it finished only once it has ended well and its outputs are seen. */
export class StepRun {
  readonly runId?: string;
  private readonly log: string;
  private readonly earlier?: StepMemory;
  private memory: StepMemory;

  constructor(
    private readonly step: LoadedStep,
    stamp: Stamp,
    private readonly context: StepContext,
  ) {
    const { journal, folder } = context.manager;
    const last = journal.memory.get(step.name);
    if (last?.resumable && !whatChanged(last.stamp!, stamp)) this.earlier = last;
    if (step.work.kind !== 'command') this.runId = this.earlier?.runId ?? childId(folder.runId, step.name);
    this.memory = { state: 'started', stamp, runId: this.runId, resumable: this.runId !== undefined };
    this.log = stepLogOf(folder, step.name);
  }

  async run(): Promise<void> {
    const { step, context } = this;
    try {
      for (const { path } of step.outputs) if (!isS3(path)) mkdirSync(dirname(path), { recursive: true });
      // A job that goes on from a checkpoint may have written an output before it.
      const before = this.earlier?.before ?? (await this.marks());
      this.remember({ before });
      const best = await this.work(step.work);
      const after = await this.marks();
      for (const { name } of step.outputs) {
        if (after[name] === EMPTY_FOLDER || (after[name] && after[name] !== before[name])) continue;
        const stale = after[name] ? '; the one that is there is from before' : '';
        throw new CodedError('TASK_FAILED', `it did not write its output ${name}${stale}`);
      }
      const files = await this.survey(countFiles);
      const written = await surveyOutputs(step, { home: context.runner.home });
      this.remember({
        state: 'finished',
        best,
        files,
        written,
        resumable: undefined,
        before: undefined,
        keeper: undefined,
      });
    } catch (thrown) {
      const { code, message, cause } = failureOf(thrown).error;
      if (!context.manager.signal.aborted) {
        const resumable = this.memory.resumable && isWorthResuming(thrown, code);
        this.remember({ state: 'failed', resumable, keeper: undefined });
      }
      this.write([message, ...(cause?.stack ? [cause.stack] : [])].join('\n'));
      throw thrown;
    }
  }

  private async work(work: Work): Promise<StepMemory['best']> {
    const { manager, runner, cwd } = this.context;
    if (manager.signal.aborted) throw cancelled();
    if (work.kind === 'sweep') return this.sweep(work);
    if (work.kind === 'job') await this.job(work);
    else {
      const env = { ...process.env, PWD: cwd, ...runner.options.env, ...work.env };
      const hooks = { log: this.log, signal: manager.signal };
      await runCommand(
        { command: work.command, cwd, env },
        { ...hooks, onKeeper: (keeper) => this.remember({ keeper }) },
      );
    }
    return undefined;
  }

  private async job({ job, params, paramsFrom, partitions, seed }: Extract<Work, { kind: 'job' }>): Promise<void> {
    const { manager, runner, cwd, ways } = this.context;
    const tuned = paramsFrom === undefined ? {} : manager.journal.memory.get(paramsFrom)!.best;
    const onEvent = (event: RunEvent): void => {
      if (event.type === 'started') this.write(`${event.resumed ? 'resuming' : 'run'} ${event.runId}`);
      if (event.type === 'failure' || event.type === 'warning') this.write(`${event.type}: ${event.message}`);
      if (event.type === 'log') this.write([event.message, event.fields && toJson(event.fields)].join(' ').trimEnd());
    };
    const plan = { params: { ...params, ...tuned }, partitions, seed };
    const { signal, folder } = manager;
    await runner.run({ runId: this.runId!, parent: folder.runId, job, cwd, plan, ways: ways(), signal, onEvent });
    await this.saveOut(this.runId!);
  }

  private async sweep(work: Extract<Work, { kind: 'sweep' }>): Promise<StepMemory['best']> {
    const { manager, runner, cwd, ways } = this.context;
    const { options, runtime } = runner;
    const folder = runner.folderOf(this.runId!);
    const parent = manager.folder.runId;
    // Trials are compared with each other, so all run the code that the first did, also across an upgrade of imru.
    const { job } = folder.exists ? await readSweep(folder) : work;
    const release = folder.exists
      ? await lock(folder, manager)
      : await storeSweep(folder, work, { options, runtime, parent });
    const onEvent = (event: WorkflowEvent): void => {
      if (event.type !== 'trial') return;
      const { number, status, value, error, params, runId } = event.trial;
      this.write(`trial ${number} ${status}: ${[value ?? error ?? [], toJson(params), runId].flat().join(', ')}`);
      manager.notify({ ...event, within: this.step.name });
    };
    const plan = { job, search: work.search, cwd: work.source.folder };
    const report = await Manager.hold(folder, release, { signal: manager.signal, onEvent }, (inner) =>
      new Trials(inner, runner, plan, ways).run(async (bestRun) => {
        if (bestRun && this.step.out !== undefined) await bestRun();
      }),
    );
    if (report.error) throw new CodedError(report.error.code, report.error.message);
    await this.saveOut(report.best!.runId);
    if (this.step.report !== undefined) await saveText(resolvePath(cwd, this.step.report), `${toJson(report, 2)}\n`);
    return report.best!.params as StepMemory['best'];
  }

  private async saveOut(runId: string): Promise<void> {
    const { out } = this.step;
    this.context.manager.folder.lock.assertHeld();
    if (out !== undefined) await saveResult(resolvePath(this.context.cwd, out), this.context.runner.folderOf(runId));
  }

  private marks(): Promise<Record<string, string>> {
    return this.survey(async (path, scope) => (await writeMark(path, scope)) ?? '');
  }

  /** By the names of the outputs. */
  private async survey<T>(measure: (path: string, scope: Scope) => Promise<T>): Promise<Record<string, T>> {
    const found: [string, T][] = [];
    const { home } = this.context.runner;
    for (const { name, path } of this.step.outputs) found.push([name, await measure(path, { home })]);
    return Object.fromEntries(found);
  }

  private remember(changes: Partial<StepMemory>): void {
    this.memory = { ...this.memory, ...changes };
    this.context.manager.record({ type: 'memory', steps: { [this.step.name]: this.memory } });
  }

  private write(line: string): void {
    const { lock } = this.context.manager.folder;
    if (lock.held) lock.append(this.log, `${endsMidLine(this.log) ? '\n' : ''}${line}\n`);
  }
}
