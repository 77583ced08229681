// The one way in which imru replaces a file: a draft is written, synced and renamed over it. After a crash or an error
// the file is either as it was or whole.
import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  chmodSync,
  closeSync,
  copyFileSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

type Piece = string | Uint8Array;
export type Content = Piece | Iterable<Piece> | AsyncIterable<Piece>;

export interface ReplaceOptions {
  /** A free name on the file's own disk. Whoever removes the draft, or its folder, makes the write fail with ENOENT. */
  draft?: string;
  mode?: number;
  /** False skips the syncs, for a file that need not survive a power cut. */
  durable?: boolean;
}

/** A hidden name beside `path` that no other writer has. */
export function draftOf(path: string): string {
  return join(dirname(path), `.${basename(path).slice(0, 48)}.${randomBytes(6).toString('hex')}.tmp`);
}

export async function replaceFile(path: string, content: Content, options?: ReplaceOptions): Promise<void> {
  const draft = new Draft(path, options);
  try {
    await writeFile(draft.path, content, draft.writeOptions);
    draft.commit();
  } catch (error) {
    draft.discard();
    throw error;
  }
}

export function replaceFileSync(path: string, content: Piece, options?: ReplaceOptions): void {
  new Draft(path, options).complete((draft) => writeFileSync(draft.path, content, draft.writeOptions));
}

/** Cuts a file off from whoever has it open. */
export function replaceWithCopy(path: string, draftPath: string): void {
  new Draft(path, { draft: draftPath }).complete((draft) => {
    copyFileSync(path, draft.path);
    appendFileSync(draft.path, '', { flush: true });
  });
}

class Draft {
  readonly path: string;
  readonly writeOptions: { flag: 'wx'; flush: boolean; mode?: number };

  constructor(
    private readonly target: string,
    { draft = draftOf(target), mode, durable = true }: ReplaceOptions = {},
  ) {
    this.path = draft;
    this.writeOptions = { flag: 'wx', flush: durable, mode };
  }

  complete(write: (draft: Draft) => void): void {
    try {
      write(this);
      this.commit();
    } catch (error) {
      this.discard();
      throw error;
    }
  }

  commit(): void {
    const { mode, flush } = this.writeOptions;
    // The umask has narrowed the mode with which the draft was made.
    if (mode !== undefined) chmodSync(this.path, mode);
    renameSync(this.path, this.target);
    if (flush) syncFolder(dirname(this.target));
  }

  discard(): void {
    try {
      rmSync(this.path);
    } catch {
      // There may be no draft, and the write's own error says more.
    }
  }
}

/** A new name lasts through a power cut only once its folder is on disk. */
export function syncFolder(path: string): void {
  let folder: number | undefined;
  try {
    folder = openSync(path, 'r');
    fsyncSync(folder);
  } catch (error) {
    // A folder may be writable but not readable, and Windows and some network file systems cannot sync one.
    if (!['EACCES', 'EINVAL', 'ENOTSUP', 'EPERM'].includes((error as NodeJS.ErrnoException).code!)) throw error;
  } finally {
    if (folder !== undefined) closeSync(folder);
  }
}
