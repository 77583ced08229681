// walk.js, in which the first evaluator to find the file `tear` stops itself in the middle of a write to shared memory.
// It leaves its pid in the file `torn`.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineJob } from 'imru';
import walk from './walk.js';

const set = Reflect.get(Uint8Array.prototype, 'set');
const folder = process.env.TEAR_FOLDER;

/** A view of a segment is a power of two long, and has its queues before any payload. */
const isSegment = ({ length }, at) => at > 64 * 1024 && (length & (length - 1)) === 0;

function isAsked() {
  try {
    renameSync(join(folder, 'tear'), join(folder, 'tearing'));
    return true;
  } catch {
    return false;
  }
}

function tearingSet(source, at) {
  if (isSegment(this, at) && isAsked()) {
    this.fill(0xff, at, at + source.length);
    set.call(this, source.subarray(0, source.length >> 1), at);
    writeFileSync(join(folder, 'tearing'), String(process.pid));
    renameSync(join(folder, 'tearing'), join(folder, 'torn'));
    process.kill(process.pid, 'SIGSTOP');
  }
  set.call(this, source, at);
}

export default defineJob({
  ...walk,
  module: import.meta.url,
  configure() {
    if (folder) Uint8Array.prototype.set = tearingSet;
  },
});
