import { createHash } from 'node:crypto';
import { accessSync, chmodSync, constants, existsSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { assert } from '#api/assert.js';
import { ownFolder } from '#disk/own-folder.js';
import { replaceFileSync } from '#disk/replace-file.js';
import type { AgentBoot } from '#protocol/agent.js';
import { loadLibc } from '../libc.js';

/** Gives a file, gzipped and in base64, by its hash. */
export type Fetch = (hash: string) => Promise<string>;

/** No folder can hold the files. */
export class NoCache extends Error {}
/** No addon suits the host's libraries, wherever it lies. */
class NoAddon extends Error {}

type Files = [worker: string, addon: string, ...koffi: string[]];

/** Puts the evaluator's files in the cache, unless they are there, and returns their paths. */
export async function install(boot: AgentBoot, fetch: Fetch): Promise<Files> {
  const fetched = new Map<string, Buffer>();
  const contentOf = async (hash: string): Promise<Buffer> => {
    const content = fetched.get(hash) ?? gunzipSync(Buffer.from(await fetch(hash), 'base64'));
    assert(hashOf(content) === hash, 'a file from the driver has the hash by which it was asked for');
    fetched.set(hash, content);
    return content;
  };
  const errors: string[] = [];
  for (const folder of cacheFolders()) {
    try {
      return await installIn(ownFolder(folder), boot, contentOf);
    } catch (error) {
      if (error instanceof NoAddon) throw error;
      errors.push(`${folder}: ${(error as Error).message.replace(/, \w+( '.*)?$/, '')}`);
    }
  }
  throw new NoCache(`no folder can hold imru's files (${errors.join('; ')})`);
}

/** A home may be missing, full or mounted noexec, and so may the temporary folder. */
function cacheFolders(): Set<string> {
  const own = `imru-cache-${process.getuid!()}`;
  const usual = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'imru');
  return new Set([usual, join(tmpdir(), own), join('/var/tmp', own)]);
}

async function installIn(
  folder: string,
  { worker, addons, koffi }: AgentBoot,
  contentOf: (hash: string) => Promise<Buffer>,
): Promise<Files> {
  const obtain = async (hash: string, name: string): Promise<string> => {
    const path = join(folder, `${hash}-${name}`);
    if (existsSync(path) && hashOf(readFileSync(path)) === hash) return path;
    // Hosts may share a home, and install at the same moment.
    replaceFileSync(path, await contentOf(hash), { durable: false });
    return path;
  };

  // The addon comes last: one that has loaded from a folder which is then given up would stay in the process.
  const bundle = await obtain(worker, 'evaluator.cjs');
  const errors: string[] = [];
  // Only trying an addon tells whether the host's libraries suit it.
  for (const hash of addons) {
    const addon = await obtain(hash, 'addon.node');
    try {
      process.dlopen({ exports: {} }, addon);
      return [bundle, addon, ...(await koffiThatLoads(koffi, obtain))];
    } catch (error) {
      if (!allowsExecution(addon)) throw new Error('it is mounted noexec', { cause: error });
      errors.push((error as Error).message.replaceAll(addon, 'addon'));
    }
  }
  throw new NoAddon(
    `no ZeroMQ addon loads: ${errors[0] ?? `there is none for ${process.platform} on ${process.arch}`}`,
  );
}

/** At most one. A host does without, and its evaluators then use sockets among themselves. */
async function koffiThatLoads(
  hashes: string[],
  obtain: (hash: string, name: string) => Promise<string>,
): Promise<string[]> {
  for (const hash of hashes) {
    const path = await obtain(hash, 'koffi.node').catch(() => undefined);
    if (path && loadLibc([path])) return [path];
  }
  return [];
}

/** On a noexec mount, the system refuses execution of a file whatever its mode. */
function allowsExecution(file: string): boolean {
  chmodSync(file, 0o700);
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function hashOf(content: Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
