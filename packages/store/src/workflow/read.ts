import { join } from 'node:path';
import type { ErrorReport, Report } from '#api/report.js';
import { damaged, readJson, unreadable } from '../files.js';
import type { RunFolder } from '../run-folder.js';
import { Journal } from './journal.js';
import { activeMs } from './pauses.js';
import type { Pause } from './pauses.js';
import type { Objective, Parts, Search, Source, Step, SweepEnd, Tally, Trial } from './records.js';

type Status = Trial['status'] | Step['status'];

interface Common {
  runId: string;
  /** A sweep's job, or the name of a pipeline's file. */
  job: string;
  status: Report['status'] | 'running' | 'interrupted';
  /** For a pipeline, when it was last started. */
  createdAt: number;
  /** Without its `pauses`. */
  durationMs: number;
  pauses: Pause[];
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
    const pauses = journal.pauses.filter(([, to]) => to > createdAt);
    const durationMs = activeMs(createdAt, live ? Date.now() : (journal.updatedAt ?? createdAt), pauses);
    const common = {
      runId: folder.runId,
      job,
      status,
      createdAt,
      durationMs,
      pauses,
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
    const best = bestOf(trials, current.objective);
    const tally = tallyOf(trials, current.maxTrials);
    if (status === 'succeeded') tally.left = 0;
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
  const tally = { running: 0, failed: 0, done: 0, left: total };
  for (const item of items) if (item) recount(tally, 'pending', item.status);
  return tally;
}

/** The total has the trials that may yet start, and those that a goal cut off. */
export function partsOf(workflow: StoredSweep | StoredPipeline): Parts {
  const { running, failed, done, left } = workflow.tally;
  const { length } = workflow.kind === 'sweep' ? workflow.trials : workflow.steps;
  return { ended: done + failed, total: Math.max(length, running + failed + done + left) };
}

const COUNTED_AS: Partial<Record<Status, 'running' | 'failed' | 'done'>> = {
  running: 'running',
  failed: 'failed',
  succeeded: 'done',
  cached: 'done',
  stopped: 'done',
};

/** Changes `tally` for one trial or step whose status has changed. */
export function recount(tally: Tally, from: Status, to: Status): void {
  tally[COUNTED_AS[from] ?? 'left']--;
  tally[COUNTED_AS[to] ?? 'left']++;
  if (to === 'stopped') tally.stopped = (tally.stopped ?? 0) + 1;
}

export function stepLogOf(folder: RunFolder, step: string): string {
  return join(folder.file('logs'), `${step}.log`);
}
