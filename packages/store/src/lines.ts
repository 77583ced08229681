import { createReadStream, existsSync } from 'node:fs';

const NEWLINE = 0x0a;

export interface Line<T> {
  value: T;
  /** Where the next line starts, in bytes. */
  end: number;
}

/** Reads a JSON Lines file from byte `start`. A last line that a crash cut short is left out, and so is a damaged one. */
export async function* readJsonLines<T>(path: string, start = 0): AsyncGenerator<Line<T>> {
  if (!existsSync(path)) return;
  let pieces: Buffer[] = [];
  let offset = start;
  for await (const chunk of createReadStream(path, { start }) as AsyncIterable<Buffer>) {
    let from = 0;
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, from)) {
      const text = pieces.length > 0 ? Buffer.concat([...pieces, chunk.subarray(0, at)]) : chunk.subarray(from, at);
      pieces = [];
      from = at + 1;
      const value = parse<T>(text);
      if (value) yield { value, end: offset + from };
    }
    if (from < chunk.length) pieces.push(chunk.subarray(from));
    offset += chunk.length;
  }
}

function parse<T>(text: Buffer): T | undefined {
  try {
    return JSON.parse(text.toString()) as T;
  } catch {
    return undefined;
  }
}
