import type { RunFolder } from '#store/run-folder.js';

export function readTimeline(_folder: RunFolder, _query: Record<string, string>): Promise<object> {
  return Promise.resolve({});
}

/** One sentence on what limits the run, if its trace tells. */
export function readLimit(_folder: RunFolder): Promise<string | undefined> {
  return Promise.resolve(undefined);
}
