import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { compileFunction, constants } from 'node:vm';
import 'reflect-metadata';
import * as api from '#api';
import { CodedError } from '#api/errors.js';
import * as inversify from '#api/inversify.js';
import { isJob } from '#api/job.js';
import type { Job } from '#api/job.js';
import * as s3 from '#s3';
import type { Timers } from './job-timers.js';
import { Recent } from './recent.js';

/** The file name of bundled code in stack traces, until the driver maps them to the job's source. */
export const BUNDLE_FILE = 'imru-bundle.js';

/** The names by which bundled code reaches its host. Stored bundles depend on them. */
export const BUNDLE_REQUIRE = '__imruRequire';
export const BUNDLE_EXPORT = '__imruExport';

/** What a bundle takes from its host, so that there is one copy of each. `run` stands for all that starts a run. */
function provide(run: () => Promise<never>): Record<string, object> {
  const runtime = (): object => ({});
  return {
    imru: { ...api, isMain: () => false },
    inversify,
    'reflect-metadata': {},
    'imru/driver': {
      run,
      resume: run,
      openFleet: run,
      JobFailedError: api.JobFailedError,
      local: runtime,
      ssh: runtime,
      slurm: runtime,
      kubernetes: runtime,
    },
    'imru/workflow': { sweep: run, pipeline: run, resume: run },
    '#s3': s3,
    'imru/testing': { runInProcess: run },
  };
}

function nestedRun(): CodedError {
  return new CodedError(
    'BAD_JOB',
    'the module started a run while it was being imported as a job; guard the call with `if (isMain(import.meta.url))`',
  );
}

const PROVIDED = provide(() => Promise.reject(nestedRun()));

export function isProvided(specifier: string): boolean {
  return Object.hasOwn(PROVIDED, specifier);
}

/** Calling one again gives new module variables, but keeps the bytecode and what V8 has learnt of it. */
const compiled = new Recent<ReturnType<typeof compileFunction>>(4);

function compile(code: string, parameters: string[]): ReturnType<typeof compileFunction> {
  const key = `${parameters.join()}\n${code}`;
  const body =
    compiled.get(key) ??
    compileFunction(`return (async () => { 'use strict';\n${code}\n})();`, parameters, {
      filename: BUNDLE_FILE,
      lineOffset: -1,
      importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
    });
  compiled.set(key, body);
  return body;
}

/**
 * Evaluates a bundle afresh, and returns the job called `name`, or else the module's default or only job. Its code gets
 * `timers` in place of Node's.
 */
export async function loadBundledJob(code: string, module: string, name?: string, timers?: Timers): Promise<Job> {
  const fromHost = createRequire(module);
  let failImport: ((error: unknown) => void) | undefined;
  // A script that caught the refusal could exit, and so hide it. So the import fails instead, and the call never ends.
  const provided = provide(() => new Promise((_, reject) => (failImport ?? reject)(nestedRun())));
  const require = (specifier: string): unknown => {
    if (isProvided(specifier)) return provided[specifier];
    return timers?.modules.get(specifier.replace(/^node:/, '')) ?? fromHost(specifier);
  };
  let exported: Record<string, unknown> = {};
  const given = {
    [BUNDLE_REQUIRE]: require,
    [BUNDLE_EXPORT]: (namespace: typeof exported) => (exported = namespace),
    ...timers?.globals,
  };
  const body = compile(code, Object.keys(given));
  await new Promise((resolve, reject) => {
    failImport = reject;
    (body(...Object.values(given)) as Promise<void>).then(resolve, reject);
  });
  failImport = undefined;

  const file = fileURLToPath(module);
  const jobs = [...new Set(Object.values(exported).filter(isJob))];
  const preferred = name === undefined && isJob(exported.default) ? [exported.default] : jobs;
  const [job, another] = preferred.filter((candidate) => name === undefined || candidate.name === name);
  if (!job) {
    const wanted = name === undefined ? 'no job' : `no job named "${name}"`;
    throw new CodedError('BAD_JOB', `${file} exports ${wanted}; write \`export default defineJob({ … })\``);
  }
  if (another) {
    const fix = name === undefined ? 'make one the default export' : 'give each its own `name`';
    throw new CodedError('BAD_JOB', `${file} exports several jobs; ${fix}`);
  }
  return job;
}
