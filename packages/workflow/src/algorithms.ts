// To this package, imru/ml is a file of jobs like any other: it is found by its path and loaded when one is named.
import { existsSync } from 'node:fs';
import { algorithmOf } from '#api/job.js';
import type { Job } from '#api/job.js';
import { resolvePath } from '#disk/paths.js';
import type { PreparedJob } from '#driver/bundle/prepare-job.js';
import { storedAlgorithm } from '#store/algorithm.js';
import type { RunFolder } from '#store/run-folder.js';
import type { Search } from '#store/workflow/records.js';
import { decodeValue } from '#engine/codec.js';

const LIBRARY = new URL('../../ml/dist/', import.meta.url).href;

interface Library {
  saveModel(path: string, model: { kind: string; result: unknown; schema?: object }): Promise<void>;
}

const library = (): Promise<Library> => import(`${LIBRARY}index.js`) as Promise<Library>;

export async function algorithms(): Promise<Job[]> {
  const { ALGORITHMS } = (await import(`${LIBRARY}algorithms.js`)) as { ALGORITHMS: { job: Job }[] };
  return ALGORITHMS.map(({ job }) => job);
}

/** The job of a stored sweep. An algorithm whose bundle is from before they said what they are is made to say so. */
export function asStored(job: Job, folder: RunFolder): Job {
  const { module } = folder.readRecord();
  if (algorithmOf(job, module) || !storedAlgorithm(folder)) return job;
  const params = { ...job.params, inputs: ['file', 'validate'] };
  return { ...job, params, [Symbol.for('imru.algorithm')]: module };
}

export interface DataPath {
  field: string[];
  /** As written, from `folder`. */
  given: string;
  folder: string;
  path: string;
  isGlob: boolean;
}

/** The files, folders and globs that an algorithm's parameters name, fixed or searched. Any other job has none. */
export function dataOf(
  { job, module }: PreparedJob,
  definition: Partial<Pick<Search, 'params' | 'space'>>,
  folder: string,
): DataPath[] {
  const inputs = algorithmOf(job, module) ? (job.params as { inputs: string[] }).inputs : [];
  return inputs.flatMap((name) => {
    const searched = definition.space?.[name];
    const values: unknown[] = searched && 'values' in searched ? [...searched.values] : [definition.params?.[name]];
    const field = [searched ? 'space' : 'params', name];
    return values
      .flat()
      .filter((given) => typeof given === 'string')
      .map((given) => {
        const path = resolvePath(folder, given);
        return { field, given, folder, path, isGlob: /[*?[{(]/.test(given) && !existsSync(path) };
      });
  });
}

/** With the schema that the run's plan decided, by which `imru predict` reads new rows. */
export async function saveModel(path: string, folder: RunFolder, result: unknown): Promise<void> {
  const { schema } = decodeValue((await folder.readPlan()).parts[0]!) as { schema?: object };
  await (await library()).saveModel(path, { kind: folder.readRecord().job, result, schema });
}
