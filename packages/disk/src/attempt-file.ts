// A file that several attempts of a run may write, of which an earlier one may be frozen and wake at any time.
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError } from '#api';
import { writeObject } from '#s3';
import { isS3, pathIn } from './paths.js';
import { replaceFile } from './replace-file.js';
import type { Content } from './replace-file.js';

const LASTING_ERRORS = ['EACCES', 'EEXIST', 'ENAMETOOLONG', 'ENOTDIR', 'EPERM', 'EROFS'];

/** Makes `folder` if need be, and returns the file's absolute path. */
export async function writeInAttempt(folder: string, name: string, attempt: number, content: Content): Promise<string> {
  const path = isS3(folder) ? pathIn(folder, name) : resolve(folder, name);
  if (isS3(path)) return writeObject(path, content).then(() => path);
  const draft = resolve(folder, `.${name}.${attempt}-${randomUUID()}.draft`);
  let drafting = false;
  try {
    await mkdir(folder, { recursive: true });
    await removeStaleDrafts(folder, name, attempt);
    drafting = true;
    await replaceFile(path, content, { draft });
    return path;
  } catch (cause) {
    const { code = '', syscall, path: failed } = (cause ?? {}) as NodeJS.ErrnoException;
    if (failed === draft && syscall === 'rename' && code === 'ENOENT') {
      throw new Error(`the draft of ${path} is gone: a later attempt or another run has taken over`, { cause });
    }
    // The content may throw errors of its own, about other files.
    if ((drafting && failed !== draft) || !LASTING_ERRORS.includes(code)) throw cause;
    throw new InputError(`cannot write into ${resolve(folder)} (${code}); name a folder that evaluators may write to`);
  }
}

/**
 * Without its draft, a frozen writer has nothing to rename when it wakes. The writer that wakes must in turn spare its
 * successor's draft, which has a higher attempt and is younger than its own process; an earlier run's is older.
 */
async function removeStaleDrafts(folder: string, name: string, attempt: number): Promise<void> {
  for (const entry of await readdir(folder)) {
    const [, owner, written] = /^\.(.+)\.(\d+)-[\da-f-]{36}\.draft$/.exec(entry) ?? [];
    if (owner !== name) continue;
    const path = join(folder, entry);
    const changedMs = await stat(path).then(
      ({ mtimeMs }) => mtimeMs,
      () => Infinity,
    );
    if (Number(written) < attempt || changedMs < performance.timeOrigin) await rm(path, { force: true });
  }
}
