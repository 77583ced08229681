// What sweeps and pipelines need to know of paths that may lie in S3.
import { existsSync } from 'node:fs';
import type { FileStat } from '#api/files.js';
import { isS3, openFiles } from '#disk';
import { hasCode } from '#store/files.js';

/** Whether a file, a folder, an object or a prefix is there. */
export async function exists(path: string): Promise<boolean> {
  return isS3(path) ? (await openFiles().stat(path).catch(unlessAbsent)) !== undefined : existsSync(path);
}

/** The object at `root`, those below it, or those that it matches as a glob. None is read. */
export async function objectsAt(root: string): Promise<FileStat[]> {
  const files = openFiles();
  const below = async (folder: string): Promise<FileStat[]> => {
    const entries = (await files.list(folder).catch(unlessAbsent)) ?? [];
    return (await Promise.all(entries.map(({ path, isFolder }) => (isFolder ? below(path) : files.stat(path))))).flat();
  };
  const found = await files.stat(root).catch(unlessAbsent);
  return found?.kind === 'file' ? [found] : below(root);
}

function unlessAbsent(error: unknown): undefined {
  if (!hasCode(error, 'ENOENT')) throw error;
}
