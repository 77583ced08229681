import { accessSync, constants, lstatSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CodedError } from '#api/errors.js';

/** Makes a folder, or refuses one that anybody else could write to. */
export function ownFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  accessSync(path, constants.W_OK);
  const stats = lstatSync(path);
  if (stats.uid !== process.getuid!() || (stats.isDirectory() && stats.mode & 0o022)) {
    throw new Error(`${path} is open to other users`);
  }
  return path;
}

/** A folder that all of this user's processes on this machine agree on. TMPDIR differs among them, so it comes second. */
export function userFolder(): string {
  const name = `.imru-${process.getuid!()}`;
  let problem: unknown;
  for (const base of ['/tmp', tmpdir()]) {
    try {
      return ownFolder(join(base, name));
    } catch (error) {
      problem = error;
    }
  }
  const fix = 'set TMPDIR to a folder that you can write to';
  throw new CodedError('LAUNCH_FAILED', `cannot make a temporary folder (${(problem as Error).message}); ${fix}`);
}
