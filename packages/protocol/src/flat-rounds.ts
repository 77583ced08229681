// Small rounds are reported by the thousand, and the names of their fields would be most of the work of encoding them.
// So on the wire, the records of a `progress` message are one list of their values.
import { isRecord } from '#api/values.js';

function hasRounds(message: unknown): message is { records: unknown[] } {
  return isRecord(message) && message.type === 'progress' && Array.isArray(message.records);
}

export function flattenRounds(message: unknown): unknown {
  if (!hasRounds(message) || !message.records.every(isRecord)) return message;
  const values: unknown[] = [];
  for (const { round, durationMs, metrics, result } of message.records) {
    values.push(round, durationMs, metrics, result);
  }
  return { ...message, records: values };
}

/** It checks nothing. */
export function restoreRounds(message: unknown): unknown {
  if (!hasRounds(message)) return message;
  const values = message.records;
  const records: unknown[] = [];
  for (let i = 0; i < values.length; i += 4) {
    records.push({ round: values[i], durationMs: values[i + 1], metrics: values[i + 2], result: values[i + 3] });
  }
  return { ...message, records };
}
