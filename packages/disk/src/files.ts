import { open, readdir, realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { FileEntry, FileStat, Files } from '#api';
import { Objects } from '#s3';
import { isS3 } from './paths.js';

const CHUNK_BYTES = 256 * 1024;
/** A range this short is read at once, which spares a caller that needs it whole from joining chunks. */
const WHOLE_BYTES = 5 * 1024 * 1024;

export const diskFiles: Required<Files> = {
  size: async (path) => (await stat(path)).size,

  async stat(path) {
    // A pipe has no real path.
    const [stats, realPath] = await Promise.all([stat(path), realpath(path).catch(() => resolve(path))]);
    const kind = stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other';
    return { kind, size: stats.size, modifiedMs: stats.mtimeMs, realPath };
  },

  list: async (path) => (await entriesOf(path)).sort((a, b) => (a.path < b.path ? -1 : 1)),

  async *read(path, { start = 0, end = Infinity } = {}) {
    const chunkBytes = end - start <= WHOLE_BYTES ? WHOLE_BYTES : CHUNK_BYTES;
    const file = await open(path);
    try {
      for (let position = start; position < end;) {
        const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, end - position));
        const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
        if (bytesRead === 0) return;
        position += bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    } finally {
      await file.close();
    }
  },
};

async function entriesOf(path: string): Promise<FileEntry[]> {
  try {
    const entries = await readdir(path, { withFileTypes: true });
    return entries.map((entry) => ({ path: resolve(path, entry.name), isFolder: entry.isDirectory() }));
  } catch (error) {
    // Its import fails in a CommonJS bundle, which a program that only loads models may be.
    const { glob, isDynamicPattern } = await import('tinyglobby');
    if (!isDynamicPattern(path) || (await stat(path).catch(() => undefined))?.isDirectory()) throw error;
    const matches = await glob(path, { absolute: true, expandDirectories: false });
    return matches.map((match) => ({ path: match, isFolder: false }));
  }
}

/** Files on a disk and objects in S3. Open them for each piece of work, as an object stays the version first seen. */
export function openFiles(disk = diskFiles, objects: Required<Files> = new Objects()): Required<Files> {
  const homeOf = (path: string): Required<Files> => (isS3(path) ? objects : disk);
  return {
    size: (path) => homeOf(path).size(path),
    stat: (path) => homeOf(path).stat(path),
    list: (path) => homeOf(path).list(path),
    read: (path, range) => homeOf(path).read(path, range),
  };
}

/** Undefined for what is not there or may not be seen. An outage of S3 says neither. */
export function statIfThere(files: Required<Files>, path: string): Promise<FileStat | undefined> {
  return files.stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'S3_FAILED') throw error;
    return undefined;
  });
}
