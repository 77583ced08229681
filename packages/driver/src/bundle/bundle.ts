import { dirname, resolve } from 'node:path';
import type * as Esbuild from 'esbuild';
import { CodedError } from '#api/errors.js';
import { BUNDLE_EXPORT, BUNDLE_FILE } from '#engine/bundled-job.js';
import type { Bundle } from '#store/run-record.js';
import type { Build } from './esbuild.js';
import { importsPlugin } from './imports.js';
import type { ImportPolicy } from './imports.js';
import { sourcesPlugin } from './sources.js';

export interface Bundled {
  bundle: Bundle;
  /** The files that went into it. */
  inputs: string[];
  /** Whether `leavePackages` left any. */
  leftPackages: boolean;
}

/** Bundles a module into the body of an async function, with no import or export left in it. */
export async function bundleModule(build: Build, file: string, policy: ImportPolicy): Promise<Bundled> {
  const folder = dirname(file);
  let leftPackages = false;
  try {
    const { outputFiles, metafile } = await build({
      stdin: { contents: `import * as job from ${JSON.stringify(file)}; ${BUNDLE_EXPORT}(job);`, resolveDir: folder },
      absWorkingDir: folder,
      // At the root, the map's relative paths are the absolute ones less their slash.
      outfile: resolve('/', BUNDLE_FILE),
      bundle: true,
      keepNames: true,
      write: false,
      metafile: true,
      format: 'esm',
      platform: 'node',
      // Drops esbuild's own "module" condition, whose files Node may be unable to load.
      conditions: [],
      target: 'node20.19',
      supported: { 'import-meta': false },
      sourcemap: 'external',
      sourcesContent: false,
      logLevel: 'silent',
      plugins: [importsPlugin(policy, () => (leftPackages = true)), sourcesPlugin],
    });
    const text = (ending: string): string => outputFiles.find(({ path }) => path.endsWith(ending))!.text;
    // The others are made up by plugins, and named `namespace:path`.
    const inputs = Object.keys(metafile.inputs).filter((name) => !/^([\w-]+:|<)/.test(name));
    const bundle = { code: text('.js'), sourceMap: text('.map') };
    return { bundle, inputs: inputs.map((name) => resolve(folder, name)), leftPackages };
  } catch (error) {
    const { errors } = error as Partial<Esbuild.BuildFailure>;
    if (!errors) throw error;
    const details = errors.slice(0, 10).map((message) => describeError(message, folder));
    throw new CodedError('BAD_JOB', [`${file} does not compile:`, ...details].join('\n'));
  }
}

function describeError({ text, location }: Esbuild.Message, folder: string): string {
  const unresolved = /^Could not resolve "[^./]/.test(text);
  const problem = unresolved ? `${text}; install the package` : text;
  if (!location) return `  ${problem}`;
  if (location.file === '<stdin>') return `  ${problem}; a job is a TypeScript or JavaScript module`;
  // An import is resolved in a file that has been compiled already, whose lines are not the user's.
  if (text.startsWith('Could not resolve')) return `  ${resolve(folder, location.file)}: ${problem}`;
  const { file, line, column, lineText } = location;
  return `  ${resolve(folder, file)}:${line}:${column + 1}: ${problem}\n    ${lineText.trim().slice(0, 200)}`;
}
