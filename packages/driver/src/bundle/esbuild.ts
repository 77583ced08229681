import { createRequire } from 'node:module';
import { parse } from 'node:path';
import type * as Esbuild from 'esbuild';
import { CodedError } from '#api/errors.js';
import { adviceOnShortage } from '#engine/shortages.js';

const MAX_TRIES = 3;

export type Build = typeof Esbuild.build;

/** `restarts` tells a build whether another has replaced the dead service already. */
let shared: { esbuild: typeof Esbuild; users: number; restarts: number } | undefined;

/** A copy of the module that is imru's alone: stopping its service process must not break the host program's builds. */
function loadPrivately(): typeof Esbuild {
  const require = createRequire(import.meta.url);
  const path = require.resolve('esbuild');
  const theirs = require.cache[path];
  // oxlint-disable-next-line typescript/unbound-method
  const { cwd } = process;
  delete require.cache[path];
  // It starts every service in the directory in which it was loaded, so that must be one that is never deleted.
  process.cwd = () => parse(path).root;
  try {
    return require(path) as typeof Esbuild;
  } finally {
    process.cwd = cwd;
    if (theirs) require.cache[path] = theirs;
    else delete require.cache[path];
  }
}

/** Lends esbuild, and stops its service process once nobody has it, so that a run leaves no process behind. */
export async function withEsbuild<T>(use: (build: Build) => Promise<T>): Promise<T> {
  const loan = (shared ??= { esbuild: loadPrivately(), users: 0, restarts: 0 });
  const build: Build = async (options) => {
    for (let tries = 1; ; tries++) {
      const { restarts } = loan;
      try {
        return await loan.esbuild.build(options);
      } catch (error) {
        const { errors, message } = error as Esbuild.BuildFailure;
        if (errors && !/The service (was stopped|is no longer running)/.test(message)) throw error;
        if (restarts === loan.restarts) {
          loan.restarts++;
          await loan.esbuild.stop();
        }
        if (tries === MAX_TRIES) throw serviceLost(message);
      }
    }
  };
  loan.users++;
  try {
    return await use(build);
  } finally {
    if (--loan.users === 0) await loan.esbuild.stop();
  }
}

function serviceLost(message: string): CodedError {
  const fix = adviceOnShortage(message) ?? 'see what kills it, such as a lack of memory, or install imru again';
  return new CodedError(
    'LAUNCH_FAILED',
    `esbuild, which bundles the job, ended ${MAX_TRIES} times (${message}); ${fix}`,
  );
}
