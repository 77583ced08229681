import { readHistory } from './history.js';
import { readRecords } from './remove.js';
import type { RunFolder } from './run-folder.js';
import type { RunRecord } from './run-record.js';
import { Journal } from './workflow/journal.js';

/**
 * The runs, sweeps and pipelines in which nothing has happened since `time`, the oldest first. A trial or a step counts
 * as a part of its parent, which needs its result. A run that cannot be read has no known age, and is left out.
 */
export async function runsIdleSince(home: string, time: number): Promise<RunFolder[]> {
  const runs = readRecords(home).sort(([, a], [, b]) => a.createdAt - b.createdAt);
  const parents = new Map(runs.map(([{ runId }, { parent }]) => [runId, parent]));
  const active = new Set<string | undefined>();
  for (const [folder, record] of runs) {
    if (await isIdleSince(folder, record, time).catch(() => false)) continue;
    for (let id: string | undefined = folder.runId; !active.has(id); id = parents.get(id!)) active.add(id);
  }
  const heads = runs.filter(([, { parent }]) => parent === undefined || !parents.has(parent));
  return heads.map(([folder]) => folder).filter(({ runId }) => !active.has(runId));
}

/** By the times in its log: those of its files change when a store is copied. */
async function isIdleSince(folder: RunFolder, { kind, createdAt }: RunRecord, time: number): Promise<boolean> {
  if (!(createdAt < time) || folder.hasDriver) return false;
  const last = kind ? (await Journal.read(folder)).updatedAt : (await readHistory(folder.file('events.jsonl'))).time;
  return (last ?? createdAt) < time;
}
