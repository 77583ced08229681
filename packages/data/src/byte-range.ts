import { InputError } from '#api';
import type { FileStat, Files } from '#api';
import { openFiles } from '#disk';

export interface ByteRange {
  /** Absolute. */
  readonly path: string;
  readonly start: number;
  /** Exclusive. */
  readonly end: number;
}

/** The only way in which this package reads a file. It stops early if the file does. */
export async function* readRange(files: Files, { path, start, end }: ByteRange): AsyncGenerator<Buffer> {
  const chunks = files.read(path, end === Infinity ? { start } : { start, end })[Symbol.asyncIterator]();
  try {
    for (let next = await chunks.next(); !next.done;) {
      // The next chunk is read while the caller works on this one. A failure waits until it is asked for.
      const coming = chunks.next();
      coming.catch(() => {});
      yield next.value;
      next = await coming;
    }
  } catch (error) {
    explain(path, error);
  } finally {
    await chunks.return?.();
  }
}

export async function readBytes(files: Files, range: ByteRange): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of readRange(files, range)) chunks.push(chunk);
  return chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
}

/** A program's own `Files` may only read. */
export function withListing(files: Files): Required<Files> {
  if (files.stat && files.list) return files as Required<Files>;
  const { stat, list } = openFiles();
  return {
    size: files.size.bind(files),
    read: files.read.bind(files),
    stat: files.stat?.bind(files) ?? stat,
    list: files.list?.bind(files) ?? list,
  };
}

export async function inspectFile(files: Files, path: string): Promise<FileStat> {
  const found = await withListing(files)
    .stat(path)
    .catch((error: unknown) => explain(path, error));
  if (found.kind === 'folder') throw new InputError(`${path} is a link to a folder; name that folder itself`);
  if (found.kind === 'other')
    throw new InputError(`${path} is a pipe or a device, which cannot be reread; save it as a file`);
  return found;
}

export function fileChanged(path: string): InputError {
  return new InputError(`${path} changed during the run; run again once nothing is writing to it`);
}

// Any other failure may pass, so it is left to be retried.
function explain(path: string, error: unknown): never {
  if (error instanceof InputError) throw error;
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') throw new InputError(`${path} does not exist`);
  if (code === 'EACCES' || code === 'EPERM') throw new InputError(`${path} cannot be read: permission denied`);
  throw error;
}
