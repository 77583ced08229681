import { relative } from 'node:path';
import { algorithmOf } from '#api/job.js';
import { isRecord } from '#api/values.js';
import { isS3 } from '#disk/paths.js';
import type { PreparedJob } from '#driver/bundle/prepare-job.js';
import { fingerprint } from '#engine/fingerprint.js';
import { storedAlgorithm } from '#store/algorithm.js';
import { RunFolder } from '#store/run-folder.js';
import type { Stamp, StepMemory } from '#store/workflow/records.js';
import { exists } from '../objects.js';
import { contentHash, countFiles, writeMark } from './content.js';
import type { Scope } from './content.js';
import { stepData } from './implied.js';
import type { StepFile } from './paths.js';
import type { LoadedStep, Work } from './step.js';

export type Memories = ReadonlyMap<string, StepMemory>;

/** `folder` is the pipeline's. An input that is not there has no entry. */
export async function stampOf(step: LoadedStep, folder: string, memories: Memories, scope: Scope): Promise<Stamp> {
  const { work, out, report } = step;
  const inputs = new Map<string, string>();
  for (const { name, path } of [...step.inputs, ...(await matchesOf(work, folder))]) {
    const hash = inputs.get(name) ?? (await contentHash(path, scope));
    if (hash !== undefined) inputs.set(name, hash);
  }
  const names = (files: readonly Pick<StepFile, 'name'>[]): string[] =>
    [...new Set(files.map(({ name }) => name))].sort();
  const links = { inputs: names(step.inputs), outputs: names(step.outputs), needs: names(step.needs), out, report };
  const tuned = work.kind === 'job' && work.paramsFrom !== undefined && memories.get(work.paramsFrom)?.best;
  return {
    definition: fingerprint(sorted([links, decisive(work, folder)])),
    code: work.kind === 'command' ? undefined : codeOf(work.job, memories.get(step.name), scope),
    params: tuned ? fingerprint(sorted(tuned)) : undefined,
    inputs: Object.fromEntries(inputs),
  };
}

/** An algorithm's code is imru's own. An upgrade must not make every pipeline train again, or start over. */
function codeOf(
  { job, module, bundle }: PreparedJob,
  memory: StepMemory | undefined,
  { home }: Scope,
): string | undefined {
  const algorithm = algorithmOf(job, module);
  const earlier = algorithm && memory?.runId !== undefined && new RunFolder(home, memory.runId);
  if (earlier && earlier.exists && storedAlgorithm(earlier) === algorithm) return memory.stamp?.code;
  return fingerprint(bundle.code);
}

/** The files that an algorithm's globs name at this moment. */
async function matchesOf(work: Work, folder: string): Promise<Pick<StepFile, 'name' | 'path'>[]> {
  const paths: string[][] = [];
  for (const { isGlob, given, folder: cwd } of stepData(folder, work)) {
    if (!isGlob) continue;
    // One listing stamps all that a glob matches in S3.
    if (isS3(given)) {
      paths.push([given]);
      continue;
    }
    const { glob } = await import('tinyglobby');
    paths.push(await glob(given, { cwd, absolute: true, expandDirectories: false }));
  }
  return paths
    .flat()
    .sort()
    .map((path) => ({ name: isS3(path) ? path : relative(folder, path), path }));
}

/** What can change a step's outputs, beside its code and its inputs. */
function decisive(work: Work, folder: string): unknown {
  if (work.kind === 'command') return work;
  if (work.kind === 'job') return { ...work, job: work.job.job.name };
  // The order of the dimensions decides which draw each gets.
  const space = Object.entries(work.search.space);
  // A sweep's trials read their files from its own folder.
  const cwd = relative(folder, work.source.folder) || undefined;
  return { ...work.search, space, cwd, parallelTrials: undefined, job: work.job.job.name };
}

/** The order in which fields are written means nothing. */
function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isRecord(value)) return value;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return Object.fromEntries(keys.sort().map((key) => [key, sorted(value[key])]));
}

export function whatChanged(before: Stamp, now: Stamp): string | undefined {
  if (before.definition !== now.definition) return 'its definition changed';
  if (before.code !== now.code) return "its job's code changed";
  if (before.params !== now.params) return 'the best parameters changed';
  const input = Object.keys({ ...before.inputs, ...now.inputs }).find((it) => before.inputs[it] !== now.inputs[it]);
  return input === undefined ? undefined : `its input ${input} changed`;
}

/** Undefined for a step that need not run. */
export async function whyRun(
  step: LoadedStep,
  memory: StepMemory | undefined,
  stamp: Stamp,
  scope: Scope,
): Promise<string | undefined> {
  if (memory?.state === 'restarted') return 'a restart was asked for';
  if (!memory?.stamp) return 'it has no earlier run';
  const change = whatChanged(memory.stamp, stamp);
  if (change) return change;
  if (memory.state !== 'finished') return memory.state === 'failed' ? 'it failed last time' : 'it was cut off';
  for (const { name, path } of step.outputs) {
    if (!(await exists(path))) return `its output ${name} is missing`;
    if ((await countFiles(path, scope)) < (memory.files?.[name] ?? 0)) return `its output ${name} has lost files`;
  }
  return undefined;
}

/** What a step's outputs hold now. */
export async function surveyOutputs({ outputs }: LoadedStep, scope: Scope): Promise<StepMemory['written']> {
  const found = [];
  for (const { name, path } of outputs) {
    found.push([name, { mark: await writeMark(path, scope), hash: await contentHash(path, scope) }] as const);
  }
  return Object.fromEntries(found);
}

/** A warning, if an output of a cached step is no longer what the step wrote. The edit may be meant, so it is kept. */
export async function changedOutputs(
  { name: step, outputs }: LoadedStep,
  memory: StepMemory | undefined,
  scope: Scope,
): Promise<string | undefined> {
  const changed: string[] = [];
  for (const { name, path } of outputs) {
    const written = memory?.written?.[name];
    if (!written || written.mark === (await writeMark(path, scope))) continue;
    if (written.hash !== (await contentHash(path, scope))) changed.push(name);
  }
  if (changed.length === 0) return undefined;
  const what = `${changed.join(', ')} ${changed.length > 1 ? 'have' : 'has'} been changed since step ${step} wrote it`;
  return `${what}, and the step stays cached; to write it anew, run the pipeline with --restart ${step}`;
}
