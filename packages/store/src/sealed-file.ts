// A sealed file is one line of JSON ({ format, meta, lengths }), the blobs, and the SHA-256 of all that.
import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import type { FileHandle } from 'node:fs/promises';
import { replaceFile } from '#disk/replace-file.js';
import { FORMAT, checkFormat, damaged } from './files.js';

export interface Sealed<Meta> {
  meta: Meta;
  blobs: Uint8Array[];
}

const DIGEST_BYTES = 32;
const MAX_HEADER_BYTES = 1024 * 1024;
/** Large blobs are hashed and written in pieces, so that the driver's event loop keeps turning. */
const PIECE_BYTES = 8 * 1024 * 1024;

export function writeSealed<Meta>(path: string, sealed: Sealed<Meta>, draft?: string): Promise<void> {
  return replaceFile(path, seal(sealed), { draft });
}

function* seal<Meta>({ meta, blobs }: Sealed<Meta>): Generator<Uint8Array> {
  const header = JSON.stringify({ format: FORMAT, meta, lengths: blobs.map((blob) => blob.length) });
  const hash = createHash('sha256');
  for (const piece of piecesOf([Buffer.from(`${header}\n`), ...blobs])) {
    hash.update(piece);
    yield piece;
  }
  yield hash.digest();
}

function* piecesOf(blobs: Uint8Array[]): Generator<Uint8Array> {
  let small: Uint8Array[] = [];
  let bytes = 0;
  for (const blob of blobs) {
    if (bytes > 0 && bytes + blob.length > PIECE_BYTES) {
      yield Buffer.concat(small);
      [small, bytes] = [[], 0];
    }
    if (blob.length <= PIECE_BYTES) {
      small.push(blob);
      bytes += blob.length;
    } else for (let at = 0; at < blob.length; at += PIECE_BYTES) yield blob.subarray(at, at + PIECE_BYTES);
  }
  yield Buffer.concat(small);
}

export async function readSealed<Meta>(path: string): Promise<Sealed<Meta>> {
  const file = await open(path);
  try {
    const { header, line } = await readOpening<Meta>(file, path);
    const hash = createHash('sha256').update(line);
    const blobs: Uint8Array[] = [];
    let at = line.length;
    for (const length of header.lengths) {
      blobs.push(await readExactly(file, at, length));
      hash.update(blobs.at(-1)!);
      at += length;
    }
    if (!hash.digest().equals(await readExactly(file, at, DIGEST_BYTES))) throw damaged(path);
    checkFormat(header.format, path);
    return { meta: header.meta, blobs };
  } finally {
    await file.close();
  }
}

interface Header<Meta> {
  format: number;
  meta: Meta;
  lengths: number[];
}

function parseHeader<Meta>(line: Buffer, blobBytes: number): Header<Meta> | undefined {
  try {
    const header = JSON.parse(line.toString()) as Header<Meta>;
    const sound = header.lengths.every((length) => Number.isInteger(length) && length >= 0);
    return sound && header.lengths.reduce((sum, length) => sum + length, 0) === blobBytes ? header : undefined;
  } catch {
    return undefined;
  }
}

async function readExactly(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const bytes = Buffer.alloc(length);
  for (let filled = 0, read = 1; filled < length && read > 0; filled += read) {
    read = (await file.read(bytes, filled, length - filled, position + filled)).bytesRead;
  }
  return bytes;
}

/** The meta and the first blob, with no look at the checksum, which would take reading all the others. */
export async function peekSealed<Meta>(path: string): Promise<{ meta: Meta; blob: Uint8Array }> {
  const file = await open(path);
  try {
    const { header, line } = await readOpening<Meta>(file, path);
    checkFormat(header.format, path);
    return { meta: header.meta, blob: await readExactly(file, line.length, header.lengths[0] ?? 0) };
  } finally {
    await file.close();
  }
}

async function readOpening<Meta>(file: FileHandle, path: string): Promise<{ header: Header<Meta>; line: Buffer }> {
  const { size } = await file.stat();
  const opening = await readExactly(file, 0, Math.min(size, MAX_HEADER_BYTES));
  const line = opening.subarray(0, opening.indexOf('\n') + 1);
  const header = parseHeader<Meta>(line, size - line.length - DIGEST_BYTES);
  if (!header) throw damaged(path);
  return { header, line };
}
