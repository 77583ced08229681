/**
 * The files of the driver's machine, from wherever a loader runs. A file is read in place when the host has the same
 * one, and otherwise comes from the driver. On a cluster, a path must appear in the run's params or in its plan.
 * A relative path starts at the run's working directory. Errors carry Node's codes, such as `ENOENT`.
 */
export interface Files {
  /** In bytes. */
  size(path: string): Promise<number>;
  /** The bytes from `start` up to, but without, `end`, or up to the file's end. Each chunk is the caller's to keep. */
  read(path: string, range?: { start?: number; end?: number }): AsyncIterable<Buffer>;
}
