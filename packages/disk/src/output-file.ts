// The files that a user names, such as a model or a pipeline's result.
import { readlink, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { InputError } from '#api';
import { checkWritable, writeObject } from '#s3';
import { isS3 } from './paths.js';
import { draftOf, replaceFile } from './replace-file.js';
import type { Content } from './replace-file.js';

const CAUSES: Record<string, string> = {
  ENOENT: 'its folder does not exist; create it',
  ENOTDIR: 'a part of its path is not a folder',
  EACCES: 'its folder is not writable; choose another',
  EROFS: 'its disk is read-only; choose another',
  ELOOP: 'its symbolic links lead in a circle',
  ENOSPC: 'the disk is full; free some space',
};

/** Refuses a path that could not be written, or that is one of `inputs` under any name. */
export async function checkOutput(path: string, inputs: readonly string[]): Promise<void> {
  const overwrites = (input: string) =>
    new InputError(`writing ${path} would overwrite the input ${input}; choose another name`);
  if (isS3(path)) return inputs.includes(path) ? Promise.reject(overwrites(path)) : checkWritable(path);
  const target = await stat(path).catch(() => undefined);
  for (const input of target ? inputs : []) {
    const source = await stat(input).catch(() => undefined);
    if (source?.dev === target!.dev && source.ino === target!.ino) throw overwrites(input);
  }
  await withTarget(path, async (file) => {
    const draft = draftOf(file);
    await writeFile(draft, '', { flag: 'wx' });
    await rm(draft);
  });
}

/** After a crash or an error the file is either as it was or whole. It keeps its mode, and a link stays a link. */
export function writeOutput(path: string, content: Content): Promise<void> {
  if (isS3(path)) return writeObject(path, content);
  return withTarget(path, (file, mode) => replaceFile(file, content, { mode }));
}

async function withTarget(path: string, use: (file: string, mode?: number) => Promise<void>): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (path === '' || path.endsWith('/') || (existing && !existing.isFile())) {
    throw new InputError(`cannot write "${path}": it is not a file; give a file's name`);
  }
  try {
    await use(await followLinks(path), existing?.mode);
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? new InputError(`cannot write ${path}: ${CAUSES[code!] ?? message}`) : error;
  }
}

/** As `realpath`, but the last link may lead to a file that is yet to be written. */
async function followLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    const link = await readlink(path).catch(() => undefined);
    return link === undefined ? path : followLinks(resolve(await realpath(dirname(path)), link));
  }
}
