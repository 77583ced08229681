import { readFileSync } from 'node:fs';
import { ifPresent, unreadable } from '#store/files.js';
import type { RunFolder } from '#store/run-folder.js';
import { decodeTrace } from './decode.js';
import type { Trace } from './model.js';

/** Empty for a run that has no trace. */
export function readTraceBytes(folder: RunFolder): Buffer {
  const path = folder.file('trace.bin');
  try {
    return ifPresent(() => readFileSync(path)) ?? Buffer.alloc(0);
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function readTrace(folder: RunFolder): Trace | undefined {
  return decodeTrace(readTraceBytes(folder));
}
