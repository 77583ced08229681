/**
 * The files of the driver's machine and objects in S3, from wherever a loader runs. A file is read in place when the
 * host has the same one, and otherwise comes from the driver. On a cluster, a path must appear in the run's params or in
 * its plan. A relative path starts at the run's working directory. Errors carry Node's codes, such as `ENOENT`.
 *
 * A run's `context.files` has every method, so `files.list!(path)` is safe there. One of your own may leave out `stat`
 * and `list`, and `imru/data` then looks on this machine.
 */
export interface Files {
  /** In bytes. */
  size(path: string): Promise<number>;
  /** The bytes from `start` up to, but without, `end`, or up to the file's end. Each chunk is the caller's to keep. */
  read(path: string, range?: { start?: number; end?: number }): AsyncIterable<Buffer>;
  /** It follows links. In S3, a prefix of keys is a folder. */
  stat?(path: string): Promise<FileStat>;
  /** What a folder holds itself, or else the files that a glob matches, in the order of their paths. */
  list?(path: string): Promise<FileEntry[]>;
}

/** What `Files.stat` knows of a path. */
export interface FileStat {
  readonly kind: 'file' | 'folder' | 'other';
  /** In bytes. */
  readonly size: number;
  /** Since 1970. */
  readonly modifiedMs: number;
  /** Absolute, with no link in it. */
  readonly realPath: string;
  /** Of an object in S3. */
  readonly etag?: string;
}

/** A file or a folder that `Files.list` found. */
export interface FileEntry {
  /** Absolute. That of a folder in S3 ends in a slash. */
  readonly path: string;
  /** False for a link to a folder, so that a walk cannot go in a circle. */
  readonly isFolder: boolean;
}
