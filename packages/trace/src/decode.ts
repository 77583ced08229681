import type { Trace } from './model.js';
import { damagedTrace, decodeRecords } from './records.js';
import { toTrace } from './replay.js';

/** Undefined for a trace in which no attempt has opened. */
export function decodeTrace(bytes: Uint8Array): Trace | undefined {
  const records = decodeRecords(bytes);
  try {
    const trace = toTrace(records);
    return trace.rows.length > 0 ? trace : undefined;
  } catch {
    throw damagedTrace();
  }
}
