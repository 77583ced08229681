import { InputError } from '#api';
import { CR, Dialect, LF, QUOTE } from './dialect.js';
import type { RecordSpan, Source, Syntax } from './dialect.js';
import { findObjects } from './objects.js';

/** Whole records. */
export interface Block {
  readonly path: string;
  readonly bytes: Buffer;
  readonly records: readonly RecordSpan[];
}

const MAX_RECORD_BYTES = 32 * 1024 * 1024;

/** Regroups chunks, cut anywhere, into blocks that end where a record does. No text is decoded. */
export async function* readBlocks(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  source: Source,
): AsyncGenerator<Block> {
  const { path } = source;
  const find = source.objects ? findObjects : findRecords;
  let { line } = source;
  let rest: Buffer = Buffer.alloc(0);

  for await (const chunk of chunks) {
    // The record that the last chunk left open is finished apart, which spares copying the whole of this one.
    const seam = rest.length ? chunk.indexOf(LF) + 1 : 0;
    for (const piece of seam ? [chunk.subarray(0, seam), chunk.subarray(seam)] : [chunk]) {
      const bytes = rest.length ? Buffer.concat([rest, piece]) : piece;
      const found = find(bytes, source, line, false);
      if (found.end > 0) yield { path, bytes: bytes.subarray(0, found.end), records: found.records };
      line = found.line;
      rest = bytes.subarray(found.end);
    }
    if (rest.length > MAX_RECORD_BYTES) {
      throw source.separator ? endlessRow(path, line) : new InputError(`${placeOf(source, line)}: longer than 32 MiB`);
    }
  }
  const found = find(rest, source, line, true);
  if (found.end < rest.length) throw endlessRow(path, line);
  if (found.end > 0) yield { path, bytes: rest, records: found.records };
}

export function placeOf({ path, objects }: Omit<Source, 'line'>, line: number): string {
  return `${path}, ${objects ? 'object' : 'line'} ${line}`;
}

export function endlessRow(path: string, line: number): InputError {
  return new InputError(`${path}, line ${line}: this row never ends; look for a quote that is not closed`);
}

/** The whole records at the start of `bytes`, up to `limit` rows; where they end; and the line that follows. */
export function findRecords(bytes: Buffer, syntax: Syntax, firstLine: number, last: boolean, limit = Infinity) {
  const { length } = bytes;
  const dialect = new Dialect(syntax);
  const hasCells = syntax.separator !== undefined;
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
  let quote = hasCells ? -1 : length;

  for (let at = 0, breaks = 0, rows = 0, openedAt = -1; start < length && rows < limit;) {
    if (lf < at) lf = find(LF, at);
    if (cr < at) cr = find(CR, at);
    if (quote < at) quote = find(QUOTE, at);
    const end = Math.min(lf, cr);
    // Files that were joined end to end keep their byte-order marks.
    const first = bytes[start] === 0xef && bytes[start + 1] === 0xbb && bytes[start + 2] === 0xbf ? start + 3 : start;
    if (quote < end) {
      at = quote + 1;
      if (openedAt < 0) openedAt = startsCell(bytes, first, quote, dialect) ? quote : -1;
      else if (bytes[at] === QUOTE) at++;
      else openedAt = -1;
      continue;
    }
    if (openedAt >= 0 && breaks === 0 && isCommented(bytes, first, openedAt, dialect)) openedAt = -1;
    // A final CR may be half of a CRLF.
    const open = end === length || (end === cr && cr === length - 1);
    if (open && (openedAt >= 0 || !last)) break;
    at = Math.min(length, end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1));
    breaks++;
    if (openedAt >= 0) continue;
    const blank = isBlank(bytes, first, end, hasCells, dialect);
    records.push({ start: first, end, line, blank });
    if (!blank) rows++;
    start = at;
    line += breaks;
    breaks = 0;
  }
  return { records, end: start, line };
}

// A quote anywhere else, as in 5" nail, is an ordinary character.
function startsCell(bytes: Buffer, start: number, quote: number, { stops, blanks, width }: Dialect): boolean {
  let at = quote - 1;
  while (at >= start && width > 0 && blanks[bytes[at]!]) at--;
  return at < start || (stops[bytes[at]!] === 1 && (width < 2 || bytes[at - 1] === bytes[at]));
}

function isCommented(bytes: Buffer, start: number, quote: number, dialect: Dialect): boolean {
  let at = start;
  while (dialect.blanks[bytes[at]!]) at++;
  if (dialect.comments[bytes[at]!]) return true;
  while (++at < quote) if (dialect.blanks[bytes[at - 1]!] && dialect.isRemark(bytes, at, quote)) return true;
  return false;
}

function isBlank(bytes: Buffer, start: number, end: number, hasCells: boolean, dialect: Dialect): boolean {
  let quoted = false;
  for (let at = start; at < end; at++) {
    const byte = bytes[at]!;
    if (byte === QUOTE && hasCells) quoted = true;
    else if (!dialect.stops[byte] && !dialect.blanks[byte]) return !quoted && dialect.comments[byte] === 1;
  }
  return true;
}
