import { randomBytes } from 'node:crypto';
import { open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '#api';

const CAUSES: Record<string, string> = {
  ENOENT: 'its folder does not exist; create it',
  ENOTDIR: 'a part of its path is not a folder',
  EACCES: 'its folder is not writable; choose another',
  EROFS: 'its disk is read-only; choose another',
  ENOSPC: 'the disk is full; free some space',
};

/** Refuses a path that could not be written, or that is one of `inputs` under any name. */
export async function checkOutput(path: string, inputs: readonly string[]): Promise<void> {
  const target = await stat(path).catch(() => undefined);
  for (const input of target ? inputs : []) {
    const source = await stat(input).catch(() => undefined);
    if (source?.dev === target!.dev && source.ino === target!.ino) {
      throw new InputError(`writing ${path} would overwrite the input ${input}; choose another name`);
    }
  }
  await withDraft(path, async (draft) => (await open(draft, 'wx')).close());
}

/** After a crash or an error the file is either as it was or whole. */
export function writeOutput(
  path: string,
  content: string | Uint8Array | AsyncIterable<string | Uint8Array>,
): Promise<void> {
  return withDraft(path, async (draft, target, mode) => {
    await writeFile(draft, content, { flag: 'wx', flush: true, mode });
    await rename(draft, target);
  });
}

async function withDraft(path: string, use: (draft: string, target: string, mode?: number) => Promise<void>) {
  const existing = await stat(path).catch(() => undefined);
  if (path === '' || path.endsWith('/') || (existing && !existing.isFile())) {
    throw new InputError(`cannot write "${path}": it is not a file; give a file's name`);
  }
  // A link stays a link.
  const target = existing ? await realpath(path) : resolve(path);
  const draft = join(dirname(target), `.${basename(target).slice(0, 64)}.${randomBytes(4).toString('hex')}.tmp`);
  try {
    await use(draft, target, existing?.mode);
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? new InputError(`cannot write ${path}: ${CAUSES[code!] ?? message}`) : error;
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}
