// How imru tells that a file has not changed. A size and an mtime can be set at will; the kernel alone sets a ctime.
import type { BigIntStats } from 'node:fs';
import type { FileEntry, Files } from '#api/files.js';

/** Linux reads the time of a change from a clock that may tick only every 10 ms. */
export const FINE_TICK_MS = 20;
/** For filesystems that keep whole seconds, or even ones. */
const COARSE_TICK_MS = 2000;

export interface StampedFiles extends Required<Files> {
  /** Differs after any later change to the file. Undefined if that cannot be promised. */
  stamp(path: string): Promise<string | undefined>;
}

export function stampOf({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return `${ino}:${size}:${mtimeNs}:${ctimeNs}`;
}

/** From this time on, a write gives the file another stamp. Before it, one may fall in the same tick as the last. */
export function settledAt({ ctimeMs, ctimeNs }: BigIntStats): number {
  return Number(ctimeMs) + (ctimeNs % 1_000_000_000n === 0n ? COARSE_TICK_MS : FINE_TICK_MS);
}

/** Notes each file's stamp before it is first used, so that what was made from the files can be reused safely. */
export class FileWatch {
  private readonly stamps = new Map<string, Promise<string | undefined>>();
  private readonly listings: [path: string, entries: string][] = [];
  readonly files: StampedFiles;

  constructor(watched: StampedFiles) {
    const stamp = (path: string): Promise<string | undefined> => {
      const noted = this.stamps.get(path) ?? watched.stamp(path);
      this.stamps.set(path, noted);
      return noted;
    };
    this.files = {
      stamp,
      size: (path) => stamp(path).then(() => watched.size(path)),
      stat: (path) => stamp(path).then(() => watched.stat(path)),
      list: (path) => {
        const entries = watched.list(path);
        return spell(entries).then((text) => (this.listings.push([path, text]), entries));
      },
      async *read(path, range) {
        await stamp(path);
        yield* watched.read(path, range);
      },
    };
  }

  async unchanged(files: StampedFiles): Promise<boolean> {
    const isSame = async ([path, noted]: [string, Promise<string | undefined>]): Promise<boolean> =>
      (await noted) !== undefined && (await noted) === (await files.stamp(path));
    const listsSame = async ([path, text]: [string, string]): Promise<boolean> =>
      text === (await spell(files.list(path)));
    return (await Promise.all([...[...this.stamps].map(isSame), ...this.listings.map(listsSame)])).every(Boolean);
  }
}

function spell(entries: Promise<FileEntry[]>): Promise<string> {
  return entries.then(JSON.stringify, ({ code }: NodeJS.ErrnoException) => String(code));
}
