import { join } from 'node:path';
import type { ErrorReport, Report } from '#api/report.js';
import { damaged, readJson, unreadable } from '../files.js';
import type { RunFolder } from '../run-folder.js';
import { Journal } from './journal.js';
import type { Objective, Search, Source, Step, SweepEnd, Tally, Trial } from './records.js';

interface Common {
  runId: string;
  /** A sweep's job, or the name of a pipeline's file. */
  job: string;
  status: Report['status'] | 'running' | 'interrupted';
  /** For a pipeline, when it was last started. */
  createdAt: number;
  durationMs: number;
  /** The pipeline that a sweep is a step of. */
  parent?: string;
  /** Absent if the definition was an object. */
  file?: string;
  text: string;
  tally: Tally;
  error?: ErrorReport;
}

export interface StoredSweep extends Common {
  kind: 'sweep';
  search: Search;
  trials: Trial[];
  best: Trial | null;
  endedBy?: SweepEnd;
}

export interface StoredPipeline extends Common {
  kind: 'pipeline';
  /** Each comes after those that it depends on. */
  steps: Step[];
}

/** Reads a sweep or a pipeline, which may be running. Undefined for a plain run. */
export async function readWorkflow(folder: RunFolder): Promise<StoredSweep | StoredPipeline | undefined> {
  try {
    const { kind, job, createdAt: firstAt, parent, file } = folder.readRecord();
    if (!kind) return undefined;
    // In this order, one that ends meanwhile is never taken for an interrupted one.
    const live = folder.hasDriver;
    const journal = await Journal.read(folder);
    const { text, search } = readSource(folder);
    const ending = live ? undefined : journal.ending;
    const createdAt = kind === 'pipeline' ? (journal.startedAt ?? firstAt) : firstAt;
    const status: Common['status'] = live ? 'running' : (ending?.status ?? 'interrupted');
    const durationMs = (journal.updatedAt ?? createdAt) - createdAt;
    const common = {
      runId: folder.runId,
      job,
      status,
      createdAt,
      durationMs,
      parent,
      file,
      text,
      error: ending?.error,
    };
    const settle = <T extends Trial | Step>(item: T): T =>
      item.status === 'running' && !live ? { ...item, status: 'interrupted' } : item;
    if (kind === 'pipeline') {
      const steps = [...journal.steps.values()].map(settle);
      return { ...common, kind, steps, tally: tallyOf(steps) };
    }
    const current = { ...search!, ...journal.limits };
    const trials = journal.trials.map(settle);
    const [best, tally] = [bestOf(trials, current.objective), tallyOf(trials, current.maxTrials)];
    return { ...common, kind, search: current, trials, best, tally, endedBy: ending?.endedBy };
  } catch (error) {
    throw unreadable(folder.path, error);
  }
}

function readSource(folder: RunFolder): Source {
  const source = readJson<Source>(folder.file('workflow.json'));
  if (!source) throw damaged(folder.file('workflow.json'));
  return source;
}

/** The earliest of the best trials that succeeded. */
export function bestOf(trials: readonly Trial[], { direction }: Objective): Trial | null {
  const beats = (a: number, b: number): boolean => (direction === 'minimize' ? a < b : a > b);
  return trials
    .filter(({ status }) => status === 'succeeded')
    .reduce<Trial | null>((best, trial) => (!best || beats(trial.value!, best.value!) ? trial : best), null);
}

export function tallyOf(items: readonly (Trial | Step)[], total = items.length): Tally {
  const count = (...statuses: string[]): number => items.filter(({ status }) => statuses.includes(status)).length;
  const [running, failed, done] = [count('running'), count('failed'), count('succeeded', 'cached', 'stopped')];
  return { running, failed, done, left: total - running - failed - done };
}

export function stepLogOf(folder: RunFolder, step: string): string {
  return join(folder.file('logs'), `${step}.log`);
}
