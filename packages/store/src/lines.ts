import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import { ifPresent } from './files.js';
import { parseRecord } from './json.js';

const NEWLINE = 0x0a;

export interface Line<T> {
  value: T;
  /** Where the next line starts, in bytes. */
  end: number;
}

/** Reads a JSON Lines file from byte `start`. A last line that a crash cut short is left out, and so is a damaged one. */
export async function* readJsonLines<T>(path: string, start = 0): AsyncGenerator<Line<T>> {
  for await (const { value: text, end } of readLines(path, start)) {
    const value = parseRecord<T>(text);
    if (value) yield { value, end };
  }
}

/** A last line with no newline is left out, unless the file is `complete`. */
export async function* readLines(path: string, start = 0, complete = false): AsyncGenerator<Line<string>> {
  const fd = ifPresent(() => openSync(path, 'r'));
  if (fd === undefined) return;
  let pieces: Buffer[] = [];
  let offset = start;
  for await (const chunk of createReadStream(path, { fd, start }) as AsyncIterable<Buffer>) {
    let from = 0;
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, from)) {
      const text = pieces.length > 0 ? Buffer.concat([...pieces, chunk.subarray(0, at)]) : chunk.subarray(from, at);
      pieces = [];
      from = at + 1;
      yield { value: text.toString(), end: offset + from };
    }
    if (from < chunk.length) pieces.push(chunk.subarray(from));
    offset += chunk.length;
  }
  if (complete && pieces.length > 0) yield { value: Buffer.concat(pieces).toString(), end: offset };
}

export function endsMidLine(path: string): boolean {
  const file = ifPresent(() => openSync(path, 'r'));
  if (file === undefined) return false;
  try {
    const last = Buffer.of(NEWLINE);
    readSync(file, last, 0, 1, Math.max(0, fstatSync(file).size - 1));
    return last[0] !== NEWLINE;
  } finally {
    closeSync(file);
  }
}
