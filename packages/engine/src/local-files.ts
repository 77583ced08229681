import { createHash } from 'node:crypto';
import { open, stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { FINE_TICK_MS, settledAt, stampOf } from './file-stamps.js';
import type { StampedFiles } from './file-stamps.js';

const CHUNK_BYTES = 256 * 1024;
/** A range this short is read at once, which spares a caller that needs it whole from joining chunks. */
const WHOLE_BYTES = 5 * 1024 * 1024;

export const localFiles: StampedFiles = {
  size: async (path) => (await stat(path)).size,

  async stamp(path) {
    const stats = await stat(path, { bigint: true }).catch(() => undefined);
    if (!stats) return 'absent';
    const waitMs = settledAt(stats) - Date.now();
    if (waitMs > FINE_TICK_MS || !stats.isFile()) return undefined;
    if (waitMs > 0) await setTimeout(waitMs);
    return stampOf(stats);
  },

  async *read(path, { start = 0, end = Infinity } = {}) {
    const chunkBytes = end - start <= WHOLE_BYTES ? WHOLE_BYTES : CHUNK_BYTES;
    const file = await open(path);
    try {
      for (let position = start; position < end;) {
        const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, end - position));
        const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
        if (bytesRead === 0) return;
        position += bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    } finally {
      await file.close();
    }
  },
};

export async function hashRange(path: string, start: number, end: number): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of localFiles.read(path, { start, end })) hash.update(chunk);
  return hash.digest('hex');
}
