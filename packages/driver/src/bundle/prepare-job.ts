import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { CodedError } from '#api/errors.js';
import { isDefinedJob } from '#api/job.js';
import type { Job } from '#api/job.js';
import { describeValue } from '#api/values.js';
import { loadBundledJob } from '#engine/bundled-job.js';
import { toThrown } from '#engine/failure.js';
import type { Timers } from '#engine/job-timers.js';
import type { Bundle } from '#store/run-record.js';
import { bundleModule } from './bundle.js';
import { withEsbuild } from './esbuild.js';
import type { ImportPolicy } from './imports.js';
import { StackMapper } from './stacks.js';

export interface PreparedJob {
  job: Job;
  /** The URL of the module that was bundled. */
  module: string;
  bundle: Bundle;
  /** Maps the stacks of `job`'s code as it runs in this process. */
  stacks: StackMapper;
}

/** What a fleet brings, since it prepares jobs again and again. */
interface Tools {
  bundler?: typeof bundleModule;
  timers?: Timers;
}

/** Bundles a job, given as itself or as the path of its module. `name` picks one of a module's several jobs. */
export async function prepareJob(
  source: unknown,
  name?: string,
  { bundler = bundleModule, timers }: Tools = {},
): Promise<PreparedJob> {
  const file = moduleFile(isDefinedJob(source) ? source.module : source);
  const module = pathToFileURL(file).href;
  return withEsbuild(async (build) => {
    if (isDefinedJob(source)) {
      const { bundle } = await bundler(build, file, { external: source.external ?? [] });
      return { job: source, module, bundle, stacks: new StackMapper(bundle.sourceMap) };
    }
    // Which packages are external is written in the job, so it is first read with all of them left where they are.
    const read = async (policy: ImportPolicy) => {
      const first = await bundler(build, file, policy);
      const stacks = new StackMapper(first.bundle.sourceMap);
      const job = await loadBundledJob(first.bundle.code, module, name, timers).catch((error: unknown) =>
        explainImport(error, file, stacks),
      );
      return { first, stacks, job };
    };
    const { first, stacks, job } = await read({ external: [], leavePackages: true }).catch((error: unknown) => {
      // A package with top-level await cannot be required, only bundled.
      const { code } = Object((error as Error).cause) as NodeJS.ErrnoException;
      if (code !== 'ERR_REQUIRE_ASYNC_MODULE') throw error;
      return read({ external: [] });
    });
    const external = job.external ?? [];
    const { bundle } = first.leftPackages || external.length > 0 ? await bundler(build, file, { external }) : first;
    return { job, module, bundle, stacks };
  });
}

function explainImport(error: unknown, file: string, stacks: StackMapper): never {
  if (error instanceof CodedError) throw error;
  const { name, message } = toThrown(error);
  if (error instanceof Error && error.stack) error.stack = stacks.text(error.stack);
  throw new CodedError('BAD_JOB', `importing ${file} threw ${name}: ${message}`, { cause: error });
}

function moduleFile(source: unknown): string {
  if (typeof source !== 'string' && !(source instanceof URL)) {
    throw new CodedError(
      'BAD_JOB',
      `a job is what defineJob returns (not a copy of it), or its file's path, not ${describeValue(source)}`,
    );
  }
  const path = String(source).startsWith('file:') ? fileURLToPath(source) : resolve(String(source));
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile()) return realpathSync(path);
  const problem = found ? `${path} is not a file` : `there is no file ${path}`;
  throw new CodedError('BAD_JOB', `${problem}; give the path of the module that exports the job`);
}
