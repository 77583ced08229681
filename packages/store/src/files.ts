import { readFileSync } from 'node:fs';
import { CodedError } from '#api/errors.js';
import { adviceOnShortage } from '#engine/shortages.js';
import { parseRecord } from './json.js';

/** The version of every file in a run folder. */
export const FORMAT = 1;

export function checkFormat(format: unknown, path: string): void {
  if (format === FORMAT) return;
  const problem = `${path} has format ${String(format)}, but this imru reads format ${FORMAT}`;
  throw new CodedError('VERSION_MISMATCH', `${problem}; upgrade imru`);
}

export function storeFailed(path: string, cause: unknown): CodedError {
  if (cause instanceof CodedError) return cause;
  const fix = `${adviceOnShortage(String(cause)) ?? 'free some space or mend its permissions'}, then resume the run`;
  return new CodedError('STORE_FAILED', `cannot write to ${path} (${(cause as Error).message}); ${fix}`);
}

export function unreadable(path: string, cause: unknown): CodedError {
  if (cause instanceof CodedError) return cause;
  const fix =
    adviceOnShortage(String(cause)) ?? 'mend its permissions, restore it from a backup, or start the run again';
  return new CodedError('STORE_FAILED', `cannot read ${path} (${(cause as Error).message}); ${fix}`);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException).code ?? '');
}

/** What `read` returns, or undefined if its file or folder is not there. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export function readJson<T>(path: string): T | undefined {
  const text = ifPresent(() => readFileSync(path, 'utf8'));
  if (text === undefined) return undefined;
  const value = parseRecord<T>(text);
  if (!value) throw damaged(path);
  return value;
}

export function damaged(path: string): CodedError {
  return new CodedError('STORE_FAILED', `${path} is damaged; restore it from a backup, or start the run again`);
}

/** Files that are synced at once share the wait for the disk. It fails only when none is still being written. */
export async function writeTogether(...writes: (Promise<void> | undefined)[]): Promise<void> {
  await Promise.allSettled(writes.filter((write) => write !== undefined));
  for (const write of writes) await write;
}
