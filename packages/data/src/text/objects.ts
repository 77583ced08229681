import { InputError } from '#api';
import { quote } from '#cells';
import { QUOTE } from './dialect.js';
import type { RecordSpan, Source } from './dialect.js';

const BACKSLASH = 92;
const OPEN = 123;
const CLOSE = 125;
const BETWEEN = new Set(Buffer.from(' \t\r\n,[]\ufeff'));

/** As `findRecords`, for the objects of a JSON array. It follows only strings and braces; the parser checks the rest. */
export function findObjects(bytes: Buffer, { path }: Source, first: number, last: boolean) {
  const records: RecordSpan[] = [];
  let start = 0;
  while (start < bytes.length) {
    if (BETWEEN.has(bytes[start]!)) {
      start++;
      continue;
    }
    const line = first + records.length;
    if (bytes[start] !== OPEN) {
      const text = quote(bytes.toString('utf8', start, start + 100));
      throw new InputError(
        `${path}: ${text} stands where object ${line} should; write each row as {"column": value, …}`,
      );
    }
    const end = endOfObject(bytes, start);
    if (end < 0 && last) throw new InputError(`${path}, object ${line}: it never ends; the file may be cut short`);
    if (end < 0) break;
    records.push({ start, end, line, blank: false });
    start = end;
  }
  return { records, end: start, line: first + records.length };
}

function endOfObject(bytes: Buffer, start: number): number {
  const { length } = bytes;
  for (let at = start, depth = 0; at < length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === OPEN) {
      depth++;
    } else if (byte === CLOSE && --depth === 0) {
      return at + 1;
    }
  }
  return -1;
}
