import { isTypedArray } from '#api/values.js';
import { measureJson } from './json-size.js';
import { toJson } from './json.js';

/** A few milliseconds of work. */
const PIECE_BYTES = 512 * 1024;
const PIECE_ELEMENTS = 16_384;

export function isOnePiece(value: unknown): boolean {
  return measureJson(value, PIECE_BYTES).bytes <= PIECE_BYTES;
}

/** What `toJson` gives, a piece at a time, so that a large value need not hold up the thread. */
export function* jsonPieces(value: unknown): Generator<string> {
  let piece = '';
  for (const text of texts(value)) {
    piece += text;
    if (piece.length < PIECE_BYTES / 4) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}

function* texts(value: unknown): Generator<string> {
  if (isOnePiece(value)) return yield toJson(value ?? null);
  if (typeof value === 'string' || isTypedArray(value)) {
    const [open, between, close] = typeof value === 'string' ? ['"', '', '"'] : ['[', ',', ']'];
    for (let at = 0; at < value.length; at += PIECE_ELEMENTS) {
      yield (at === 0 ? open : between) + toJson(value.slice(at, at + PIECE_ELEMENTS)).slice(1, -1);
    }
    return yield close;
  }
  let separator = '';
  if (Symbol.iterator in (value as object)) {
    yield '[';
    for (const item of value as Iterable<unknown>) {
      yield separator;
      yield* texts(item);
      separator = ',';
    }
    return yield ']';
  }
  yield '{';
  for (const [key, item] of Object.entries(value as object)) {
    if (item === undefined) continue;
    yield `${separator}${JSON.stringify(key)}:`;
    yield* texts(item);
    separator = ',';
  }
  yield '}';
}
