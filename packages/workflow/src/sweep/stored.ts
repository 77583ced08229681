import { existsSync } from 'node:fs';
import { StackMapper } from '#driver/bundle/stacks.js';
import type { Runtime } from '#driver';
import { loadBundledJob } from '#engine/bundled-job.js';
import { decodeValue, encodeValue } from '#engine/codec.js';
import { unreadable } from '#store/files.js';
import { toJson } from '#store/json.js';
import type { RunFolder } from '#store/run-folder.js';
import { readSealed } from '#store/sealed-file.js';
import type { Search } from '#store/workflow/records.js';
import { asStored } from '../algorithms.js';
import { setupOf } from '../options.js';
import type { SweepExports, WorkflowOptions } from '../types.js';
import type { LoadedSweep } from './load.js';
import type { SweepPlan } from './trials.js';

/** Makes a sweep's folder, with all that a resume needs, and returns the release of its lock. */
export function storeSweep(
  folder: RunFolder,
  { source, job, search }: LoadedSweep,
  {
    options,
    runtime,
    parent,
    exports,
  }: { options: WorkflowOptions; runtime: Runtime; parent?: string; exports?: SweepExports },
): Promise<() => void> {
  const origin = { job: job.job.name, module: job.module, file: source.file, cwd: source.folder, parent };
  const record = { kind: 'sweep' as const, ...origin, ...exports, createdAt: Date.now(), ...setupOf(options, runtime) };
  return folder.createWith(record, async () => {
    await folder.writeBundle(job.bundle);
    await folder.writeSealed('workflow.bin', { meta: {}, blobs: [encodeValue(search, 'the sweep')] });
    folder.write('workflow.json', toJson({ text: source.text(), search }, 2));
  });
}

export async function readSweep(folder: RunFolder): Promise<SweepPlan> {
  try {
    const { job: name, module, cwd } = folder.readRecord();
    const bundle = folder.readBundle();
    const search = decodeValue((await readSealed(folder.file('workflow.bin'))).blobs[0]!) as Search;
    const job = asStored(await loadBundledJob(bundle.code, module, name), folder);
    const prepared = { job, module, bundle, stacks: new StackMapper(bundle.sourceMap) };
    return { job: prepared, search, cwd: existsSync(cwd) ? cwd : process.cwd() };
  } catch (error) {
    throw unreadable(folder.path, error);
  }
}
