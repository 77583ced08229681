import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { root } from '../functional/harness.js';

/** The environment of a user's shell, without the checkout's tools that `npm run` puts on the path. */
export const env = {
  ...process.env,
  IMRU_HOME: '',
  PATH: process.env.PATH.split(':')
    .filter((folder) => !folder.includes('node_modules/.bin'))
    .join(':'),
};

export async function exec(cwd, command, ...args) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** Writes the package's tarball into `folder`, and gives its path. */
export async function pack(folder) {
  // The checkout is built already, and other tests may be using it. The git install runs `prepare`.
  const packing = ['pack', '--ignore-scripts', '--json', '--pack-destination', folder];
  const [{ filename }] = JSON.parse(await exec(root, 'npm', ...packing));
  return join(folder, filename);
}

/** Makes `folder` a user's project that has installed `packages`. */
export async function createProject(folder, packages) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  await exec(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...packages);
}
