import { accessSync, constants, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { CodedError, badOption } from '#api/errors.js';
import { checkOutput, isS3, writeOutput } from '#disk';
import { storedAlgorithm } from '#store/algorithm.js';
import { fitsInJson } from '#store/json-size.js';
import { toJson } from '#store/json.js';
import type { RunFolder } from '#store/run-folder.js';
import { saveModel } from './algorithms.js';

/** Writes the result of a run that has succeeded: as a model file if it is an algorithm's, and else as JSON. */
export async function saveResult(path: string, folder: RunFolder): Promise<void> {
  const result = await folder.readResult();
  if (storedAlgorithm(folder)) return saveModel(path, folder, result);
  if (!fitsInJson(result)) {
    throw new CodedError('BAD_VALUE', `the result is too large for ${path}; let the job write it with writePartition`);
  }
  await saveText(path, `${toJson(result ?? null)}\n`);
}

export async function saveText(path: string, text: string): Promise<void> {
  try {
    await writeOutput(path, text);
  } catch (error) {
    throw new CodedError('STORE_FAILED', (error as Error).message);
  }
}

/** Refuses, before any work starts, a file that could not be written or that is one of `inputs`. */
export async function checkTarget(option: string, path: string, inputs: readonly string[]): Promise<void> {
  if (isS3(path)) return checkOutput(path, inputs);
  try {
    accessSync(dirname(path), constants.W_OK);
  } catch {
    throw badOption(`${option}: cannot write ${path}; create its folder, or choose another`);
  }
  const target = statSync(path, { throwIfNoEntry: false });
  if (!target) return;
  if (!target.isFile()) throw badOption(`${option}: ${path} is not a file; give a file's name`);
  for (const input of inputs) {
    const source = statSync(input, { throwIfNoEntry: false });
    if (source?.dev !== target.dev || source.ino !== target.ino) continue;
    throw badOption(`${option} would overwrite the input ${input}; choose another name`);
  }
}
