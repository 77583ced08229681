import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { BigIntStats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { hasCode } from '#store/files.js';

export interface Scope {
  /** The run store, which changes all the time and so is no part of a folder that holds it. */
  home: string;
  signal?: AbortSignal;
}

/** Of a file's bytes, or of the names and bytes of all that a folder holds. Undefined if it is not there. */
export async function contentHash(root: string, scope: Scope): Promise<string | undefined> {
  const lines: string[] = [];
  for await (const [path, stats] of walk(root, scope)) {
    const hash = createHash('sha256');
    if (stats.isFile()) for await (const chunk of createReadStream(path, scope)) hash.update(chunk as Buffer);
    lines.push(JSON.stringify([relative(root, path), stats.isFile() ? hash.digest('hex') : null]));
  }
  return lines.length > 0 ? digest(lines) : undefined;
}

export const EMPTY_FOLDER = 'empty';

/** Changes whenever the file, or anything in the folder, is written, even with the same bytes and an old date. */
export async function writeMark(root: string, scope: Scope): Promise<string | undefined> {
  const lines: string[] = [];
  let isFolder = false;
  for await (const [path, stats] of walk(root, scope)) {
    isFolder ||= stats.isDirectory();
    lines.push(JSON.stringify([path, ...[stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].map(String)]));
  }
  if (lines.length === 0) return undefined;
  return isFolder && lines.length === 1 ? EMPTY_FOLDER : digest(lines);
}

/** How many files there are at or below `root`. */
export async function countFiles(root: string, scope: Scope): Promise<number> {
  let count = 0;
  for await (const [, stats] of walk(root, scope)) if (!stats.isDirectory()) count++;
  return count;
}

function digest(lines: string[]): string {
  return lines.reduce((hash, line) => hash.update(line), createHash('sha256')).digest('hex');
}

/** Follows links, but not round a loop. */
async function* walk(path: string, scope: Scope, above: string[] = []): AsyncGenerator<[string, BigIntStats]> {
  scope.signal?.throwIfAborted();
  const stats = await stat(path, { bigint: true }).catch((error: unknown) => {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP')) throw error;
  });
  if (!stats || path === scope.home) return;
  yield [path, stats];
  const identity = `${stats.dev}:${stats.ino}`;
  if (!stats.isDirectory() || above.includes(identity)) return;
  for (const name of (await readdir(path)).sort()) yield* walk(join(path, name), scope, [...above, identity]);
}
