// The inputs that a step has without listing them.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { dataOf } from '../algorithms.js';
import type { DataPath } from '../algorithms.js';
import type { FileIndex } from './file-index.js';
import { stepFile } from './paths.js';
import type { StepFile } from './paths.js';
import type { LoadedStep, Work } from './step.js';

/** An algorithm's data, with fields from the step. */
export function stepData(folder: string, work: Work): DataPath[] {
  if (work.kind === 'command') return [];
  if (work.kind === 'job') return dataOf(work.job, work, folder);
  const data = dataOf(work.job, work.search, work.source.folder);
  return data.map((it) => ({ ...it, field: ['sweep', ...it.field] }));
}

/** Of the files that a step was loaded from, its job's modules and its sweep's file, those that other steps write. */
export function madeSources(folder: string, { name, work }: LoadedStep, outputs: FileIndex<string>): StepFile[] {
  if (work.kind === 'command') return [];
  const { sources } = JSON.parse(work.job.bundle.sourceMap) as { sources: string[] };
  const paths = sources.map((source) => resolve('/', decodeURIComponent(source)));
  if (work.kind === 'sweep' && work.source.file !== undefined) paths.push(work.source.file);
  return paths
    .filter((path) => existsSync(path))
    .map((path) => stepFile(folder, path, 'input', ['steps', name, work.kind]))
    .filter((file) => outputs.overlapping(file).some(([maker]) => maker !== name));
}
