import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { CodedError } from '#api/errors.js';
import type { Job } from '#api/job.js';
import type { Fields } from '#api/values.js';
import { prepareJob } from '#driver/bundle/prepare-job.js';
import type { PreparedJob } from '#driver/bundle/prepare-job.js';
import { resolveParams } from '#engine/params.js';
import { algorithms } from '../algorithms.js';
import { refuse } from './source.js';
import type { FieldPath, Source } from './source.js';

/** Bundles the `job` field of `source`. */
export async function loadJob(source: Source, given: Job | string | URL): Promise<PreparedJob> {
  try {
    return await prepareJob(typeof given === 'string' ? await findJob(source.folder, given) : given);
  } catch (error) {
    throw error instanceof CodedError ? refuse(source, ['job'], error.message, error.code) : error;
  }
}

async function findJob(folder: string, name: string): Promise<Job | string> {
  if (name.startsWith('file:')) return name;
  const path = resolve(folder, name);
  if (!/^[\w-]+$/.test(name)) return path;
  const known = await algorithms();
  const algorithm = known.find((job) => job.name === name);
  if (algorithm || existsSync(path)) return algorithm ?? path;
  const fix = `give a job's file, such as ./${name}.ts, or one of ${known.map((job) => job.name).join(', ')}`;
  throw new CodedError('BAD_JOB', `there is no algorithm "${name}"; ${fix}`);
}

/** Refuses parameters that the job would. `fieldOf` says where each of them comes from. */
export async function checkParams(source: Source, job: Job, params: Fields, fieldOf: (name: string) => FieldPath) {
  try {
    await resolveParams(job, params);
  } catch (error) {
    if (!(error instanceof CodedError)) throw error;
    const name = /parameter "([^".[]+)/.exec(error.message)?.[1];
    throw refuse(source, name === undefined ? ['params'] : fieldOf(name), error.message, error.code);
  }
}
