import { dirname } from 'node:path';
import type { RunEvent } from '../events.js';
import { readLines } from '../lines.js';
import { RunFolder } from '../run-folder.js';
import { TaskLogs } from '../task-logs.js';
import { readWorkflow, stepLogOf } from './read.js';
import { hasLog } from './records.js';
import type { Step, Trial } from './records.js';

export type WorkflowLogLine = (RunEvent & { trial: number }) | { type: 'log'; step: string; message: string };

/** Reads what a sweep's trials or a pipeline's steps have logged, one after another. Each read gives only what is new. */
export class WorkflowLogs {
  private readonly trials = new Map<number, TaskLogs | 'read'>();
  private readonly offsets = new Map<string, number>();

  /** `only` is a trial's number or a step's name. */
  constructor(
    private readonly folder: RunFolder,
    private readonly only?: string,
  ) {}

  async *read(): AsyncGenerator<WorkflowLogLine> {
    const stored = (await readWorkflow(this.folder))!;
    const wanted = (name: string | number): boolean => this.only === undefined || this.only === String(name);
    if (stored.kind === 'sweep') {
      for (const trial of stored.trials) if (wanted(trial.number)) yield* this.readTrial(trial);
    } else {
      for (const step of stored.steps) if (wanted(step.name)) yield* this.readStep(step);
    }
  }

  private async *readTrial({ number, runId, status, error, endedAt }: Trial): AsyncGenerator<WorkflowLogLine> {
    const logs = this.trials.get(number) ?? new TaskLogs(new RunFolder(dirname(dirname(this.folder.path)), runId));
    if (logs === 'read') return;
    this.trials.set(number, ['succeeded', 'failed', 'stopped'].includes(status) ? 'read' : logs);
    for await (const event of logs.read()) yield { ...event, trial: number };
    if (error) yield { type: 'warning', message: `the trial failed: ${error}`, time: endedAt!, trial: number };
  }

  private async *readStep(step: Step): AsyncGenerator<WorkflowLogLine> {
    if (!hasLog(step)) return;
    const { name, status } = step;
    const path = stepLogOf(this.folder, name);
    for await (const { value, end } of readLines(path, this.offsets.get(name), status !== 'running')) {
      this.offsets.set(name, end);
      yield { type: 'log', step: name, message: value };
    }
  }
}
