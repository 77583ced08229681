import { InputError } from '#api';

/** A record's place within its block. */
export interface RecordSpan {
  readonly start: number;
  /** The line of the file on which it starts. */
  readonly line: number;
  /** It holds only spaces, separators and quotes. */
  readonly blank: boolean;
}

/** Whole records. */
export interface Block {
  readonly bytes: Buffer;
  readonly records: readonly RecordSpan[];
}

export interface Source {
  readonly path: string;
  readonly separator: string;
  /** The line on which the bytes start. */
  readonly line: number;
}

const [TAB, LF, CR, SPACE, QUOTE] = [9, 10, 13, 32, 34];
const MAX_RECORD_BYTES = 32 * 1024 * 1024;

/** Regroups chunks, cut anywhere, into blocks that end where a record does. No text is decoded. */
export async function* readBlocks(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  source: Source,
): AsyncGenerator<Block> {
  const separator = source.separator.charCodeAt(0);
  let { line } = source;
  let rest: Buffer = Buffer.alloc(0);

  for await (const chunk of chunks) {
    const bytes = rest.length ? Buffer.concat([rest, chunk]) : chunk;
    const found = findRecords(bytes, separator, line, false);
    if (found.end > 0) yield { bytes: bytes.subarray(0, found.end), records: found.records };
    line = found.line;
    rest = bytes.subarray(found.end);
    if (rest.length > MAX_RECORD_BYTES) throw endlessRow(source.path, line);
  }
  const found = findRecords(rest, separator, line, true);
  if (found.end < rest.length) throw endlessRow(source.path, line);
  if (found.end > 0) yield { bytes: rest, records: found.records };
}

export function endlessRow(path: string, line: number): InputError {
  return new InputError(`${path}, line ${line}: this row never ends; look for a quote that is not closed`);
}

/** The whole records at the start of `bytes`, where they end, and the line that follows. */
export function findRecords(bytes: Buffer, separator: number, firstLine: number, last: boolean) {
  const { length } = bytes;
  const find = (byte: number, from: number) => {
    const at = bytes.indexOf(byte, from);
    return at < 0 ? length : at;
  };
  const records: RecordSpan[] = [];
  let [start, line] = [0, firstLine];
  // The next of each byte, so that every byte is searched for once.
  let [lf, cr, quote] = [-1, -1, -1];

  for (let at = 0, breaks = 0, quoted = false; start < length;) {
    if (lf < at) lf = find(LF, at);
    if (cr < at) cr = find(CR, at);
    if (quote < at) quote = find(QUOTE, at);
    const lineEnd = Math.min(lf, cr);
    if (quote < lineEnd) {
      at = quote + 1;
      if (!quoted) quoted = startsCell(bytes, start, quote, separator);
      else if (bytes[at] === QUOTE) at++;
      else quoted = false;
      continue;
    }
    // A final CR may be half of a CRLF.
    const open = lineEnd === length || (lineEnd === cr && cr === length - 1);
    if (open && (quoted || !last)) break;
    at = Math.min(length, lineEnd + (bytes[lineEnd] === CR && bytes[lineEnd + 1] === LF ? 2 : 1));
    breaks++;
    if (quoted) continue;
    records.push({ start, line, blank: isBlank(bytes, start, lineEnd, separator) });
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

function isBlank(bytes: Buffer, start: number, end: number, separator: number): boolean {
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if (byte !== separator && byte !== SPACE && byte !== TAB && byte !== QUOTE) return false;
  }
  return true;
}
