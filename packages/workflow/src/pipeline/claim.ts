import { randomUUID } from 'node:crypto';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CodedError } from '#api/errors.js';
import { userFolder } from '#disk/own-folder.js';
import { fingerprint } from '#engine/fingerprint.js';
import { ifPresent, storeFailed } from '#store/files.js';
import { outwait, takeLock } from '#store/lock.js';
import type { Claim } from '#store/lock.js';

/**
 * Does `work` as this user's only manager of a pipeline's file on this machine. A store's lock cannot see managers that
 * were started from other directories, which write the same outputs. This lock leaves no file beside the user's.
 */
export async function withClaim<T>(file: string | undefined, work: () => Promise<T>): Promise<T> {
  if (file === undefined) return work();
  const folder = join(userFolder(), `pipeline-${fingerprint(file)}`);
  const claim = await take(folder, file).catch((error: unknown) => Promise.reject(storeFailed(folder, error)));
  try {
    return await work();
  } finally {
    // In one step, so that nobody takes the lock in a folder that is being deleted.
    const doomed = `${folder}.${randomUUID()}`;
    if (claim.held) ifPresent(() => renameSync(folder, doomed));
    claim.release();
    rmSync(doomed, { recursive: true, force: true });
  }
}

async function take(folder: string, file: string): Promise<Claim> {
  for (;;) {
    const { lapsed } = await outwait(folder);
    // The folder vanishes when a manager ends, and its parent when a temp cleaner comes by.
    userFolder();
    const taken = ifPresent(() => takeLock(folder, lapsed));
    if (taken?.claim) return taken.claim;
    if (!taken) continue;
    const fix = 'wait for it, or stop it with `imru cancel` in the directory where it was started';
    throw new CodedError('RUN_LOCKED', `${file} has a manager already (pid ${taken.holder.pid}); ${fix}`);
  }
}
