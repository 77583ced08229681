import type { FileStat } from '#api/files.js';
import { NO_RANGES, changed, unsupported } from './errors.js';
import { send } from './send.js';

/** As from a disk, so that a reader that takes whole chunks of a file's top sees the same rows in both. */
const CHUNK_BYTES = 256 * 1024;
const PIECE_BYTES = 16 * CHUNK_BYTES;
/** One connection to S3 is much slower than the network. */
const MAX_AHEAD = 4;

/** A reader that names no end may want only the top, so for it the pieces start small and one at a time. */
export async function* download(object: FileStat, start: number, wanted: number): AsyncGenerator<Buffer> {
  const end = Math.min(wanted, object.size);
  if (wanted - start <= PIECE_BYTES) return yield await fetchRange(object, start, end);
  const stop = new AbortController();
  const coming: Promise<Buffer>[] = [];
  try {
    for (let at = start, taken = wanted === Infinity ? 0 : Infinity; at < end || coming.length > 0;) {
      const pieceBytes = CHUNK_BYTES * Math.min(PIECE_BYTES / CHUNK_BYTES, Math.floor(taken / CHUNK_BYTES / 2) || 1);
      while (at < end && coming.length < (taken < PIECE_BYTES / 2 ? 1 : MAX_AHEAD)) {
        const piece = fetchRange(object, at, (at = Math.min(end, at + pieceBytes)), stop.signal);
        // A failure waits until its piece is asked for.
        piece.catch(() => {});
        coming.push(piece);
      }
      const bytes = await coming.shift()!;
      taken += bytes.length;
      for (let i = 0; i < bytes.length; i += CHUNK_BYTES) yield bytes.subarray(i, i + CHUNK_BYTES);
    }
  } finally {
    stop.abort();
  }
}

/** Exactly these bytes of this version of the object. After a response that is cut short, it asks for the rest. */
export async function fetchRange(object: FileStat, start: number, end: number, signal?: AbortSignal): Promise<Buffer> {
  const { realPath: path, etag, size } = object;
  const parts: Buffer[] = [];
  for (let at = start; at < end;) {
    const asked = { range: `bytes=${at}-${end - 1}`, 'if-match': `"${etag}"` };
    const { status, headers, body } = await send({ method: 'GET', path, headers: asked, signal }, [404, 412, 416]);
    if (status === 404) throw changed(path, 'deleted');
    const isWhole = body.length === size && end - at === size;
    if (status === 200 && !isWhole) throw unsupported(path, NO_RANGES);
    // Not every server heeds If-Match.
    if (status >= 400 || headers.etag?.replaceAll('"', '') !== etag) throw changed(path, 'replaced');
    const isRange = headers['content-range'] === `bytes ${at}-${end - 1}/${size}` && body.length <= end - at;
    if (status !== 200 && !isRange) throw unsupported(path, NO_RANGES);
    parts.push(body);
    at += body.length;
  }
  return parts.length === 1 ? parts[0]! : Buffer.concat(parts);
}
