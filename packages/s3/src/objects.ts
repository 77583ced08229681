import type { FileEntry, FileStat, Files } from '#api/files.js';

/** Readers look at a file's top several times, to tell its format. */
const TOP_BYTES = 16 * 1024;
const MAX_TOPS = 2048;

/** S3 as one run sees it. An object stays the version that it was when first seen, and reading another is an error. */
export class Objects implements Required<Files> {
  private readonly seen = new Map<string, Promise<FileStat>>();
  private readonly used = new Map<string, FileStat>();
  private readonly listed = new Map<string, FileStat>();
  private readonly tops = new Map<string, Buffer>();

  /** `pinned` are the versions that a plan saw. With `askDriver`, the driver decides all, so that evaluators agree. */
  constructor(
    pinned: readonly FileStat[] = [],
    private readonly askDriver?: (path: string) => Promise<FileStat>,
  ) {
    for (const object of pinned) this.listed.set(object.realPath, object);
  }

  /** The objects that were looked at, and those of the listed ones that `named` gives. */
  pins(named: () => Iterable<string>): FileStat[] {
    const pins = new Map(this.used);
    for (const path of this.listed.size > 0 ? named() : []) {
      const object = this.listed.get(path);
      if (object && !pins.has(path)) pins.set(path, object);
    }
    return [...pins.values()];
  }

  stat(path: string): Promise<FileStat> {
    const known = this.seen.get(path);
    if (known) return known;
    const found = this.lookUp(path);
    this.seen.set(path, found);
    found.catch(() => this.seen.delete(path));
    return found;
  }

  async size(path: string): Promise<number> {
    return (await this.stat(path)).size;
  }

  async list(path: string): Promise<FileEntry[]> {
    const found = await (await import('./listing.js')).list(path);
    for (const it of found) if (it.kind === 'file' && !this.listed.has(it.realPath)) this.listed.set(it.realPath, it);
    return found.map(({ realPath, kind }) => ({ path: realPath, isFolder: kind === 'folder' }));
  }

  async *read(path: string, { start = 0, end = Infinity } = {}): AsyncGenerator<Buffer> {
    const object = await this.stat(path);
    if (object.kind !== 'file') {
      throw (await import('./errors.js')).inputError('EISDIR', `${path} is a folder; name an object in it`);
    }
    const last = Math.min(end, object.size);
    if (start >= last) return;
    const { download, fetchRange } = await import('./download.js');
    if (last > TOP_BYTES) return yield* download(object, start, end);
    const top = this.tops.get(path) ?? (await fetchRange(object, 0, Math.min(TOP_BYTES, object.size)));
    if (this.tops.size < MAX_TOPS) this.tops.set(path, top);
    yield Buffer.from(top.subarray(start, last));
  }

  private async lookUp(path: string): Promise<FileStat> {
    if (this.askDriver) return this.askDriver(path);
    const found = this.listed.get(path) ?? (await (await import('./listing.js')).lookUp(path));
    if (found.kind === 'file') this.used.set(path, found);
    return found;
  }
}
