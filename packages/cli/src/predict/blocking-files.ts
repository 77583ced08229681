import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { Files } from '#api/files.js';
import { diskFiles, openFiles } from '#disk';

const CHUNK_BYTES = 256 * 1024;

/** For a thread with nothing else to do. When every core scores, a read through Node's pool waits for one. */
export const blockingFiles: Files = openFiles({
  ...diskFiles,
  size: async (path) => statSync(path).size,

  async *read(path, { start = 0, end = Infinity } = {}) {
    const file = openSync(path, 'r');
    try {
      for (let position = start; position < end;) {
        const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - position));
        const count = readSync(file, buffer, 0, buffer.length, position);
        if (count === 0) return;
        position += count;
        yield buffer.subarray(0, count);
      }
    } finally {
      closeSync(file);
    }
  },
});
