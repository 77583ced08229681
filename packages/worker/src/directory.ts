import { mkdtempSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { canEnter } from '#spawn/can-enter.js';

// oxlint-disable-next-line typescript/unbound-method
const trueCwd = process.cwd;
let firstDirectory: string | undefined;

/** To be called first: Node cannot start a thread in a directory that has been deleted. */
export function leaveDeletedDirectory(): void {
  try {
    firstDirectory = process.cwd();
  } catch {
    process.chdir('/');
  }
}

/** Moves to a run's working directory. Another host may lack it, and on this one it may have been deleted. */
export function enterDirectory(path: string, temporaryFolder: string): void {
  const found = [path, firstDirectory].find((it) => it !== undefined && canEnter(it));
  process.cwd = trueCwd;
  if (found !== undefined) return process.chdir(found);
  // As for the evaluators that were there when it went: Node remembers its path, and no relative path leads anywhere.
  const standIn = mkdtempSync(join(temporaryFolder, 'imru-'));
  process.chdir(standIn);
  rmdirSync(standIn);
  process.cwd = () => path;
}
