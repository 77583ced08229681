import { createHash } from 'node:crypto';
import { accessSync, constants, existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { replaceFileSync } from '#disk/replace-file.js';
import type { AgentBoot } from '#protocol/agent.js';

/** Gives a file, gzipped and in base64, by its hash. */
export type Fetch = (hash: string) => Promise<string>;

/** Puts the evaluator's files in the cache, unless they are there, and returns their paths. */
export async function install({ worker, addons }: AgentBoot, fetch: Fetch): Promise<[worker: string, addon: string]> {
  const folder = cacheFolder();
  const pathOf = (hash: string, name: string): string => join(folder, `${hash}-${name}`);
  const obtain = async (hash: string, name: string): Promise<string> => {
    const path = pathOf(hash, name);
    if (existsSync(path) && createHash('sha256').update(readFileSync(path)).digest('hex') === hash) return path;
    // Hosts may share a home, and install at the same moment.
    replaceFileSync(path, gunzipSync(Buffer.from(await fetch(hash), 'base64')), { durable: false });
    return path;
  };

  const errors: string[] = [];
  // Only trying an addon tells whether the host's libraries suit it.
  for (const hash of addons) {
    const addon = await obtain(hash, 'addon.node');
    try {
      process.dlopen({ exports: {} }, addon);
    } catch (error) {
      errors.push((error as Error).message.replaceAll(addon, 'addon'));
      continue;
    }
    return [await obtain(worker, 'evaluator.cjs'), addon];
  }
  throw new Error(`no ZeroMQ addon loads: ${errors[0] ?? `there is none for ${process.platform} on ${process.arch}`}`);
}

/** Compute nodes often have no home to write to. */
function cacheFolder(): string {
  const usual = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'imru');
  try {
    return ownFolder(usual);
  } catch {
    return ownFolder(join(tmpdir(), `imru-cache-${process.getuid!()}`));
  }
}

/** Code is run from it, so nobody else may be able to write there. */
function ownFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  accessSync(path, constants.W_OK);
  const stats = lstatSync(path);
  if (stats.uid !== process.getuid!() || (stats.isDirectory() && stats.mode & 0o022)) {
    throw new Error(`${path} is open to other users`);
  }
  return path;
}
