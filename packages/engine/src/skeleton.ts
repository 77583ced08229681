// The start of a value's head: a 32-bit length, and that many bytes of msgpack. A job mostly sends arrays of one shape
// round after round, so the last small skeleton with arrays is remembered each way, and msgpackr is not asked again.
import { Packr } from 'msgpackr';

export type TableRow = [kind: number, length: number, hasLane: boolean];
export type Skeleton = readonly [tree: unknown, table: TableRow[]];

interface Packed {
  skeleton: Skeleton;
  bytes: Uint8Array;
}

const packr = new Packr({ useRecords: false });
const LENGTH_BYTES = 4;
const REMEMBERED_BYTES = 256;

let lastPacked: Packed | undefined;
let lastRead: Packed | undefined;

/** Neither the skeleton nor the bytes may be changed afterwards. */
export function packSkeleton(skeleton: Skeleton): Uint8Array {
  if (lastPacked && isSame(lastPacked.skeleton, skeleton)) return lastPacked.bytes;
  const body = packr.pack(skeleton);
  const bytes = Buffer.allocUnsafe(LENGTH_BYTES + body.length);
  bytes.writeUInt32LE(body.length);
  bytes.set(body, LENGTH_BYTES);
  if (isWorthKeeping(skeleton, bytes)) lastPacked = { skeleton, bytes };
  return bytes;
}

/** The skeleton that `head` starts with, which may not be changed, and its bytes. */
export function readSkeleton(head: Uint8Array): Packed {
  if (lastRead && startsWith(head, lastRead.bytes)) return lastRead;
  const all = Buffer.from(head.buffer, head.byteOffset, head.length);
  const end = LENGTH_BYTES + all.readUInt32LE();
  if (end > all.length) throw new RangeError('truncated skeleton');
  const skeleton = packr.unpack(all.subarray(LENGTH_BYTES, end)) as Skeleton;
  const bytes = all.subarray(0, end);
  if (isWorthKeeping(skeleton, bytes)) lastRead = { skeleton, bytes: new Uint8Array(bytes) };
  return { skeleton, bytes };
}

function isWorthKeeping([, table]: Skeleton, bytes: Uint8Array): boolean {
  return table.length > 0 && bytes.length <= REMEMBERED_BYTES;
}

function isSame(left: unknown, right: unknown): boolean {
  if (!Array.isArray(left) || !Array.isArray(right)) return left === right;
  if (left.length !== right.length) return false;
  for (let i = 0; i < left.length; i++) if (!isSame(left[i], right[i])) return false;
  return true;
}

function startsWith(bytes: Uint8Array, start: Uint8Array): boolean {
  for (let i = 0; i < start.length; i++) if (bytes[i] !== start[i]) return false;
  return true;
}
