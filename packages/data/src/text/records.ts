import { InputError } from '#api';

/** A record's place within its block. */
export interface RecordSpan {
  readonly start: number;
  /** Before its line end. */
  readonly end: number;
  /** The line of the file on which it starts. */
  readonly line: number;
  /** It is a comment, or holds only spaces, separators and quotes. */
  readonly blank: boolean;
}

/** Whole records. */
export interface Block {
  readonly path: string;
  readonly bytes: Buffer;
  readonly records: readonly RecordSpan[];
}

/** What makes a record. */
export interface Syntax {
  /** With one, a record is a row of CSV, which may hold quoted line ends. Without, it is a line. */
  readonly separator?: string;
  /** The characters that start a comment line. */
  readonly comments?: string;
}

export interface Source extends Syntax {
  readonly path: string;
  /** The line on which the bytes start. */
  readonly line: number;
}

const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;
const MAX_RECORD_BYTES = 32 * 1024 * 1024;

/** Regroups chunks, cut anywhere, into blocks that end where a record does. No text is decoded. */
export async function* readBlocks(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  source: Source,
): AsyncGenerator<Block> {
  const { path } = source;
  let { line } = source;
  let rest: Buffer = Buffer.alloc(0);

  for await (const chunk of chunks) {
    // The record that the last chunk left open is finished apart, which spares copying the whole of this one.
    const seam = rest.length ? chunk.indexOf(LF) + 1 : 0;
    for (const piece of seam ? [chunk.subarray(0, seam), chunk.subarray(seam)] : [chunk]) {
      const bytes = rest.length ? Buffer.concat([rest, piece]) : piece;
      const found = findRecords(bytes, source, line, false);
      if (found.end > 0) yield { path, bytes: bytes.subarray(0, found.end), records: found.records };
      line = found.line;
      rest = bytes.subarray(found.end);
    }
    if (rest.length > MAX_RECORD_BYTES) {
      throw source.separator ? endlessRow(path, line) : new InputError(`${path}, line ${line}: longer than 32 MiB`);
    }
  }
  const found = findRecords(rest, source, line, true);
  if (found.end < rest.length) throw endlessRow(path, line);
  if (found.end > 0) yield { path, bytes: rest, records: found.records };
}

export function endlessRow(path: string, line: number): InputError {
  return new InputError(`${path}, line ${line}: this row never ends; look for a quote that is not closed`);
}

/** The whole records at the start of `bytes`, where they end, and the line that follows. */
export function findRecords(bytes: Buffer, syntax: Syntax, firstLine: number, last: boolean) {
  const { length } = bytes;
  const separator = syntax.separator?.charCodeAt(0) ?? -1;
  const comments = Array.from(syntax.comments ?? '', (mark) => mark.charCodeAt(0));
  const find = (byte: number, from: number) => {
    const at = bytes.indexOf(byte, from);
    return at < 0 ? length : at;
  };
  const records: RecordSpan[] = [];
  let start = 0;
  let line = firstLine;
  // The next of each byte, so that every byte is searched for once.
  let lf = -1;
  let cr = -1;
  let quote = separator < 0 ? length : -1;

  for (let at = 0, breaks = 0, quoted = false; start < length;) {
    if (lf < at) lf = find(LF, at);
    if (cr < at) cr = find(CR, at);
    if (quote < at) quote = find(QUOTE, at);
    const end = Math.min(lf, cr);
    if (quote < end) {
      at = quote + 1;
      if (!quoted) quoted = startsCell(bytes, start, quote, separator);
      else if (bytes[at] === QUOTE) at++;
      else quoted = false;
      continue;
    }
    // A final CR may be half of a CRLF.
    const open = end === length || (end === cr && cr === length - 1);
    if (open && (quoted || !last)) break;
    at = Math.min(length, end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1));
    breaks++;
    if (quoted) continue;
    records.push({ start, end, line, blank: isBlank(bytes, start, end, separator, comments) });
    start = at;
    line += breaks;
    breaks = 0;
  }
  return { records, end: start, line };
}

// A quote anywhere else, as in 5" nail, is an ordinary character.
function startsCell(bytes: Buffer, start: number, quote: number, separator: number): boolean {
  let at = quote - 1;
  while (at >= start && bytes[at] === SPACE && separator !== SPACE) at--;
  return at < start || bytes[at] === separator;
}

function isBlank(bytes: Buffer, start: number, end: number, separator: number, comments: number[]): boolean {
  for (let at = start; at < end; at++) {
    const byte = bytes[at]!;
    if (byte === separator || byte === SPACE || byte === TAB || (byte === QUOTE && separator >= 0)) continue;
    return comments.length > 0 && comments.includes(byte);
  }
  return true;
}
