import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { CodedError } from '#api/errors.js';
import { ifPresent } from '#store/files.js';
import type { RunFolder } from '#store/run-folder.js';

/** Refuses a run that is a link or holds one, since it could lead out of the store, or a pipe, on which a read would hang. */
export function confine(home: string, folder: RunFolder): void {
  const path = ifPresent(() => realpathSync.native(folder.path));
  if (path === undefined) return;
  const stray = path === join(realpathSync.native(home), 'runs', folder.runId) ? findStray(path) : folder.path;
  if (stray === undefined) return;
  const fix = 'the dashboard reads only plain files inside the store, so put a copy in its place';
  throw new CodedError('STORE_FAILED', `${stray} is a link, lies behind one or is a special file; ${fix}`);
}

function findStray(folder: string): string | undefined {
  for (const entry of ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
    if (entry.isFile()) continue;
    const path = join(folder, entry.name);
    const stray = entry.isDirectory() ? findStray(path) : path;
    if (stray) return stray;
  }
  return undefined;
}
