import { statSync } from 'node:fs';
import { RunFolder } from './run-folder.js';
import type { RunRecord } from './run-record.js';
import { refuseWhileParentRuns } from './workflow/membership.js';

/** Every run of the store whose record can be read. */
export function readRecords(home: string): [RunFolder, RunRecord][] {
  return RunFolder.list(home).flatMap<[RunFolder, RunRecord]>((folder) => {
    try {
      // A read of a pipe would hang.
      return statSync(folder.file('run.json')).isFile() ? [[folder, folder.readRecord()]] : [];
    } catch {
      return [];
    }
  });
}

/** The trials and steps of these sweeps and pipelines, and theirs in turn, the innermost first. */
export function descendantsOf(folders: readonly RunFolder[]): RunFolder[] {
  if (folders.length === 0) return [];
  const records = readRecords(folders[0]!.home);
  const found: RunFolder[] = [];
  const family = new Set(folders.map(({ runId }) => runId));
  // A Set's iterator also visits what is added on the way.
  for (const runId of family) {
    for (const [folder, { parent }] of records) {
      if (parent !== runId || family.has(folder.runId)) continue;
      family.add(folder.runId);
      found.push(folder);
    }
  }
  return found.reverse();
}

/** All that `removeRuns` would delete, in order. It refuses if one is missing or running, or its parent is. */
export async function checkRemoval(folders: readonly RunFolder[]): Promise<RunFolder[]> {
  for (const folder of folders) folder.assertExists();
  for (const folder of folders) refuseWhileParentRuns(folder);
  const all = [...descendantsOf(folders), ...folders];
  await Promise.all(all.toReversed().map(({ lock }) => lock.awaitIdle()));
  return all;
}

/** Deletes runs of one store, with their trials and steps, and returns them all. If one is running or missing, it deletes none. */
export async function removeRuns(folders: readonly RunFolder[]): Promise<RunFolder[]> {
  const all = await checkRemoval(folders);
  for (const folder of all) folder.removeIdle();
  return all;
}

/** For the manager of a sweep or a pipeline, which may delete its own trials and steps. */
export async function removeDescendants(folder: RunFolder): Promise<void> {
  for (const child of descendantsOf([folder])) {
    await child.lock.awaitIdle();
    child.removeIdle();
  }
}
