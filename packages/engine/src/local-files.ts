import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import type { FileStat } from '#api/files.js';
import { diskFiles, isS3, openFiles } from '#disk';
import { Objects } from '#s3';
import { FINE_TICK_MS, settledAt, stampOf } from './file-stamps.js';
import type { StampedFiles } from './file-stamps.js';

export const localFiles: StampedFiles = {
  ...diskFiles,

  async stamp(path) {
    const stats = await stat(path, { bigint: true }).catch(() => undefined);
    if (!stats) return 'absent';
    const waitMs = settledAt(stats) - Date.now();
    if (waitMs > FINE_TICK_MS || !stats.isFile()) return undefined;
    if (waitMs > 0) await setTimeout(waitMs);
    return stampOf(stats);
  },
};

/** A run's `context.files`. An object's stamp is the version that the run sees. */
export function withObjects(disk: StampedFiles, objects: Objects): StampedFiles {
  const stampOfObject = (path: string): Promise<string | undefined> =>
    objects.stat(path).then(
      ({ kind, etag }) => etag ?? kind,
      ({ code }: NodeJS.ErrnoException) => (code === 'ENOENT' ? 'absent' : undefined),
    );
  return { ...openFiles(disk, objects), stamp: (path) => (isS3(path) ? stampOfObject(path) : disk.stamp(path)) };
}

/** For the tasks of a plan that run in the process that made it. */
export function filesOf({ objects }: { objects?: FileStat[] }): StampedFiles {
  return withObjects(localFiles, new Objects(objects));
}

export async function hashRange(path: string, start: number, end: number): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of localFiles.read(path, { start, end })) hash.update(chunk);
  return hash.digest('hex');
}
