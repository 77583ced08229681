// Each look at an object in S3 is a round trip, so a pass over many files starts on the next ones early.
import type { Files } from '#api';
import { isS3 } from '#disk';
import { readBytes, withListing } from './byte-range.js';

const FILES_AHEAD = 32;
/** A larger object takes longer to arrive than to ask for. */
const SMALL_BYTES = 1024 * 1024;
/** As from a disk, so that a reader that takes whole chunks of a file's top sees the same rows in both. */
const CHUNK_BYTES = 256 * 1024;

/** Gives the results in order, with up to `width` of them under way. A failure waits for its turn. */
export async function* inOrderOf<Item, Result>(
  items: readonly Item[],
  start: (item: Item) => Promise<Result>,
  width = FILES_AHEAD,
): AsyncGenerator<Result> {
  const coming: Promise<Result>[] = [];
  for (const item of items) {
    coming[coming.push(start(item)) - 1]!.catch(() => {});
    if (coming.length === width) yield coming.shift()!;
  }
  while (coming.length > 0) yield coming.shift()!;
}

/** For reading `paths` in order. A read of one fetches the small objects among the next ones, whole and once. */
export function fetchingAhead(given: Files, paths: readonly string[]): Files {
  const objects = paths.filter(isS3);
  if (objects.length < 2) return given;
  const files = withListing(given);
  const positions = new Map(objects.map((path, i) => [path, i]));
  const fetch = async (path: string): Promise<Buffer | undefined> => {
    const size = await files.size(path);
    return size > SMALL_BYTES ? undefined : readBytes(files, { path, start: 0, end: size });
  };
  let window = new Map<string, Promise<Buffer | undefined>>();
  return {
    size: (path) => files.size(path),
    stat: (path) => files.stat(path),
    list: (path) => files.list(path),
    async *read(path, range = {}) {
      const at = positions.get(path);
      if (at === undefined) return yield* files.read(path, range);
      window = new Map(objects.slice(at, at + FILES_AHEAD).map((next) => [next, window.get(next) ?? fetch(next)]));
      for (const coming of window.values()) coming.catch(() => {});
      const bytes = (await window.get(path))?.subarray(range.start, range.end);
      if (!bytes) return yield* files.read(path, range);
      for (let i = 0; i < bytes.length; i += CHUNK_BYTES) yield Buffer.from(bytes.subarray(i, i + CHUNK_BYTES));
    },
  };
}
