// To this package, imru/ml is a file of jobs like any other: it is found by its path and loaded when one is named.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isJob } from '#api/job.js';
import type { Job } from '#api/job.js';
import type { Fields } from '#api/values.js';
import type { RunFolder } from '#store/run-folder.js';
import type { Search } from '#store/workflow/records.js';
import { decodeValue } from '#engine/codec.js';

const LIBRARY = new URL('../../ml/dist/', import.meta.url).href;

interface Library extends Fields {
  saveModel(path: string, model: { kind: string; result: unknown; schema?: object }): Promise<void>;
}

const library = (): Promise<Library> => import(`${LIBRARY}index.js`) as Promise<Library>;

export async function algorithms(): Promise<Job[]> {
  return Object.values(await library()).filter(isJob);
}

export function isAlgorithm(module: string): boolean {
  return module.includes('/packages/ml/dist/');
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
  module: string,
  definition: Partial<Pick<Search, 'params' | 'space'>>,
  folder: string,
): DataPath[] {
  return (isAlgorithm(module) ? ['file', 'validate'] : []).flatMap((name) => {
    const searched = definition.space?.[name];
    const values: unknown[] = searched && 'values' in searched ? [...searched.values] : [definition.params?.[name]];
    const field = [searched ? 'space' : 'params', name];
    return values
      .flat()
      .filter((given) => typeof given === 'string')
      .map((given) => {
        const path = resolve(folder, given);
        return { field, given, folder, path, isGlob: /[*?[{(]/.test(given) && !existsSync(path) };
      });
  });
}

/** With the schema that the run's plan decided, by which `imru predict` reads new rows. */
export async function saveModel(path: string, folder: RunFolder, result: unknown): Promise<void> {
  const { schema } = decodeValue((await folder.readPlan()).parts[0]!) as { schema?: object };
  await (await library()).saveModel(path, { kind: folder.readRecord().job, result, schema });
}
