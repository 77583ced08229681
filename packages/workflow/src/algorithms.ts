// To this package, imru/ml is a file of jobs like any other: it is found by its path and loaded when one is named.
import { existsSync } from 'node:fs';
import { isJob } from '#api/job.js';
import type { Job } from '#api/job.js';
import type { Fields } from '#api/values.js';
import type { RunFolder } from '#store/run-folder.js';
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

/** The files and folders that an algorithm's parameters name. Globs are for its reader to expand. */
export function dataFilesOf(params: Fields, resolve: (path: string) => string): [param: string, path: string][] {
  return ['file', 'validate'].flatMap((name) =>
    [params[name]]
      .flat()
      .filter((path) => typeof path === 'string')
      .filter((path) => !/[*?[{(]/.test(path) || existsSync(resolve(path)))
      .map((path): [string, string] => [name, path]),
  );
}

/** With the schema that the run's plan decided, by which `imru predict` reads new rows. */
export async function saveModel(path: string, folder: RunFolder, result: unknown): Promise<void> {
  const { schema } = decodeValue((await folder.readPlan()).parts[0]!) as { schema?: object };
  await (await library()).saveModel(path, { kind: folder.readRecord().job, result, schema });
}
