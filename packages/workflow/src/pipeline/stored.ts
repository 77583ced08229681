import { basename, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isJob } from '#api/job.js';
import { isRecord } from '#api/values.js';
import type { Fields } from '#api/values.js';
import type { Runtime } from '#driver';
import { prepareJob } from '#driver/bundle/prepare-job.js';
import { lock } from '#driver/resume.js';
import { decodeValue, encodeValue } from '#engine/codec.js';
import { fingerprint } from '#engine/fingerprint.js';
import { storeFailed } from '#store/files.js';
import { readRecords } from '#store/remove.js';
import { RunFolder } from '#store/run-folder.js';
import type { RunRecord } from '#store/run-record.js';
import { readSealed } from '#store/sealed-file.js';
import { Journal } from '#store/workflow/journal.js';
import { openSource } from '../definition/source.js';
import type { Source } from '../definition/source.js';
import { setupOf } from '../options.js';
import type { WorkflowOptions } from '../types.js';
import type { LoadedPipeline } from './load.js';
import type { Memories } from './stamp.js';

/** A pipeline keeps one folder from run to run, so its default id follows from its file, or else from its outputs. */
export function folderOf({ source, steps }: LoadedPipeline, home: string, runId?: string): RunFolder {
  const { file, folder: cwd } = source;
  const identity = file ?? [
    cwd,
    ...steps.flatMap(({ name, outputs }) => [name, ...outputs.map((it) => it.name)]).sort(),
  ];
  const label = (file && /\w[\w.-]{0,39}/.exec(parse(file).name)?.[0]) ?? 'pipeline';
  const folder = new RunFolder(home, runId ?? `${label}-${fingerprint(identity).slice(0, 10)}`);
  const record = folder.exists ? folder.readRecord() : undefined;
  if (record?.kind !== 'pipeline' || record.file !== file) folder.refuseExisting();
  return folder;
}

/** The other ids under which this file has been run. They all write the same outputs. */
export function twinsOf(folder: RunFolder, home: string, { file }: Source): RunFolder[] {
  if (file === undefined) return [];
  const same = readRecords(home).filter(([, record]) => record.kind === 'pipeline' && record.file === file);
  return same.map(([other]) => other).filter(({ runId }) => runId !== folder.runId);
}

/** Of whichever folder has run last. */
export async function latestMemories(folders: readonly RunFolder[]): Promise<Memories> {
  const journals = await Promise.all(folders.map((folder) => Journal.read(folder)));
  const knowing = journals.filter(({ memory }) => memory.size > 0);
  return knowing.sort((a, b) => b.updatedAt! - a.updatedAt!)[0]?.memory ?? new Map();
}

/** Makes the folder or takes it over, and returns the release of its lock. */
export async function storePipeline(folder: RunFolder, source: Source, options: WorkflowOptions, runtime: Runtime) {
  const { file, folder: cwd } = source;
  const setup = { cwd, ...setupOf(options, runtime) };
  const fill = async (): Promise<void> => {
    folder.write('workflow.json', JSON.stringify({ text: source.text() }, null, 2));
    if (file !== undefined) return;
    const portable = await mapJobs(source.value, (job) => (isJob(job) ? [job.module, job.name] : String(job)));
    await folder.writeSealed('workflow.bin', { meta: {}, blobs: [encodeValue(portable, 'the pipeline')] });
  };
  if (!folder.exists) {
    const origin = { job: file === undefined ? 'pipeline' : basename(file), module: '', file, createdAt: Date.now() };
    return folder.createWith({ kind: 'pipeline', ...origin, ...setup }, fill);
  }
  const release = await lock(folder, options);
  try {
    folder.amend(setup);
    await fill();
    return release;
  } catch (error) {
    release();
    throw storeFailed(folder.path, error);
  }
}

/** The definition of a stored pipeline, with its file and its jobs as they are now. */
export async function readSource(folder: RunFolder, { file, cwd }: RunRecord): Promise<Source> {
  if (file !== undefined) return openSource(file);
  const portable = decodeValue((await readSealed(folder.file('workflow.bin'))).blobs[0]!);
  const revive = async (job: unknown): Promise<unknown> =>
    Array.isArray(job) ? (await prepareJob(fileURLToPath(job[0] as string), job[1] as string)).job : job;
  return openSource(await mapJobs(portable, revive), cwd);
}

/** A copy of a valid definition, with the job of each step and of each sweep replaced. */
async function mapJobs(definition: unknown, replace: (job: unknown) => unknown): Promise<unknown> {
  const mapped = async (part: Fields): Promise<Fields> => ({
    ...part,
    ...(part.job !== undefined && { job: await replace(part.job) }),
    ...(isRecord(part.sweep) && { sweep: await mapped(part.sweep) }),
  });
  const { steps, ...rest } = definition as { steps: Record<string, Fields> };
  const entries = await Promise.all(Object.entries(steps).map(async ([name, step]) => [name, await mapped(step)]));
  return { ...rest, steps: Object.fromEntries(entries) as Fields };
}
