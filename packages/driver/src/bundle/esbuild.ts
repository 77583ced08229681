import { createRequire } from 'node:module';
import type * as Esbuild from 'esbuild';

let shared: { esbuild: typeof Esbuild; users: number } | undefined;

/** A copy of the module that is imru's alone: stopping its service process must not break the host program's builds. */
function loadPrivately(): typeof Esbuild {
  const require = createRequire(import.meta.url);
  const path = require.resolve('esbuild');
  const theirs = require.cache[path];
  delete require.cache[path];
  const ours = require(path) as typeof Esbuild;
  if (theirs) require.cache[path] = theirs;
  else delete require.cache[path];
  return ours;
}

/** Lends esbuild, and stops its service process once nobody has it, so that a run leaves no process behind. */
export async function withEsbuild<T>(use: (esbuild: typeof Esbuild) => Promise<T>): Promise<T> {
  const loan = (shared ??= { esbuild: loadPrivately(), users: 0 });
  loan.users++;
  try {
    return await use(loan.esbuild);
  } finally {
    if (--loan.users === 0) await loan.esbuild.stop();
  }
}
