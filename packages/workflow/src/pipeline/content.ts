import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { BigIntStats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isS3 } from '#disk/paths.js';
import { hasCode } from '#store/files.js';
import { objectsAt } from '../objects.js';

export interface Scope {
  /** The run store, which changes all the time and so is no part of a folder that holds it. */
  home: string;
  signal?: AbortSignal;
}

/**
 * Of a file's bytes, or of the names and bytes of all that a folder holds. In S3, ETags stand for the bytes. Undefined if
 * it is not there.
 */
export async function contentHash(root: string, scope: Scope): Promise<string | undefined> {
  if (isS3(root)) return digest((await objectsAt(root)).map(({ realPath, etag }) => JSON.stringify([realPath, etag])));
  const lines: string[] = [];
  for await (const [path, stats] of walk(root, scope)) {
    const hash = createHash('sha256');
    if (stats.isFile()) for await (const chunk of createReadStream(path, scope)) hash.update(chunk as Buffer);
    lines.push(JSON.stringify([relative(root, path), stats.isFile() ? hash.digest('hex') : null]));
  }
  return digest(lines);
}

export const EMPTY_FOLDER = 'empty';

/** Changes whenever the file, or anything in the folder, is written, even with the same bytes and an old date. */
export async function writeMark(root: string, scope: Scope): Promise<string | undefined> {
  if (isS3(root)) return objectsMark(root);
  const lines: string[] = [];
  let isFolder = false;
  for await (const [path, stats] of walk(root, scope)) {
    isFolder ||= stats.isDirectory();
    lines.push(JSON.stringify([path, ...[stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].map(String)]));
  }
  return isFolder && lines.length === 1 ? EMPTY_FOLDER : digest(lines);
}

async function objectsMark(root: string): Promise<string | undefined> {
  const objects = await objectsAt(root);
  // S3 keeps whole seconds, so the same bytes written again within one would leave no trace.
  const waitMs = objects.reduce((latest, { modifiedMs }) => Math.max(latest, modifiedMs), 0) + 1000 - Date.now();
  if (waitMs > 0) await setTimeout(Math.min(waitMs, 1000));
  return digest(objects.map((object) => JSON.stringify(object)));
}

/** How many files there are at or below `root`. */
export async function countFiles(root: string, scope: Scope): Promise<number> {
  if (isS3(root)) return (await objectsAt(root)).length;
  let count = 0;
  for await (const [, stats] of walk(root, scope)) if (!stats.isDirectory()) count++;
  return count;
}

function digest(lines: string[]): string | undefined {
  if (lines.length === 0) return undefined;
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
