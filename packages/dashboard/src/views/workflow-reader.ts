import { statSync } from 'node:fs';
import type { RunFolder } from '#store/run-folder.js';
import { activeMs } from '#store/workflow/pauses.js';
import { readWorkflow } from '#store/workflow/read.js';
import type { StoredPipeline, StoredSweep } from '#store/workflow/read.js';
import type { Trial } from '#store/workflow/records.js';

/** JSON has no infinity, so an infinite value is a string. */
export type TrialView = Omit<Trial, 'value'> & { value: number | string | null };
export type SweepView = Omit<StoredSweep, 'trials' | 'best'> & { trials: TrialView[]; best: TrialView | null };

/** Follows a sweep or a pipeline, whose journal it reads again only after a change. */
export class WorkflowReader {
  private known?: { stamp: string; workflow: StoredSweep | StoredPipeline };

  constructor(private readonly folder: RunFolder) {}

  async read(): Promise<StoredSweep | StoredPipeline> {
    const { folder } = this;
    const live = folder.hasDriver;
    const { size, mtimeMs } = statSync(folder.file('workflow.jsonl'), { throwIfNoEntry: false }) ?? {};
    const stamp = [live, size, mtimeMs].join();
    if (this.known?.stamp !== stamp) this.known = { stamp, workflow: (await readWorkflow(folder))! };
    const { workflow } = this.known;
    if (workflow.status !== 'running') return workflow;
    return { ...workflow, durationMs: activeMs(workflow.createdAt, Date.now(), workflow.pauses) };
  }

  async view(): Promise<SweepView | StoredPipeline> {
    const workflow = await this.read();
    if (workflow.kind === 'pipeline') return workflow;
    // A damaged line of the journal leaves a hole.
    const trials = Object.values(workflow.trials).map(trialView);
    return { ...workflow, trials, best: workflow.best && trialView(workflow.best) };
  }
}

function trialView(trial: Trial): TrialView {
  return trial.value === null || Number.isFinite(trial.value) ? trial : { ...trial, value: String(trial.value) };
}
