import { Packr } from 'msgpackr';
import { flattenRounds, restoreRounds } from './flat-rounds.js';
import { isMessage } from './message-shapes.js';
import type { DriverMessage, EvaluatorMessage } from './messages.js';

const packr = new Packr({ useRecords: false });

export function encodeMessage(message: DriverMessage | EvaluatorMessage): Uint8Array {
  return packr.pack(flattenRounds(message));
}

/** Undefined for bytes that are no message, or one with a field missing or of the wrong type. */
export function decodeMessage<M extends DriverMessage | EvaluatorMessage>(bytes: Uint8Array): M | undefined {
  try {
    const message = restoreRounds(packr.unpack(bytes));
    return isMessage(message) ? (message as M) : undefined;
  } catch {
    return undefined;
  }
}
