import { combineArrays } from '#api/elementwise.js';
import type { Operation } from '#api/elementwise.js';
import { bytesOf } from '#api/values.js';
import type { TypedArray } from '#api/values.js';
import { kindOf } from './array-kinds.js';
import type { ArrayKind } from './array-kinds.js';

/** Smaller arrays travel inside a value's head, unless a chunk is smaller still. */
const SMALL_ARRAY_BYTES = 64 * 1024;

export function needsLane(array: TypedArray, chunkBytes: number): boolean {
  return array.byteLength > Math.min(chunkBytes, SMALL_ARRAY_BYTES);
}

/**
 * A large typed array on its way, as chunks in order. Every evaluator cuts at the same elements, so two lanes of one
 * shape combine chunk by chunk. A lane has one reader.
 */
export class Lane {
  private waiting: TypedArray[] = [];
  private reader?: (chunk: TypedArray) => void;
  /** The array that the lane is being gathered into, if it is. */
  private whole?: TypedArray;

  constructor(
    readonly kind: ArrayKind,
    readonly length: number,
    /** Whether the chunks are imru's to overwrite. */
    readonly writable: boolean,
  ) {}

  static of(array: TypedArray, chunkBytes: number, writable: boolean): Lane {
    const lane = new Lane(kindOf(array)!, array.length, writable);
    const stride = chunkLength(lane.kind, chunkBytes);
    for (let at = 0; at < array.length; at += stride) lane.push(array.subarray(at, at + stride));
    return lane;
  }

  /** Combines each pair of chunks as soon as both are there. `placeOf` finds a chunk in its array, for messages. */
  static zip(operation: Operation, left: Lane, right: Lane, path: string, placeOf = (offset: number) => offset): Lane {
    const out = new Lane(left.kind, left.length, true);
    const lefts: TypedArray[] = [];
    const rights: TypedArray[] = [];
    let offset = 0;
    const readInto = (queue: TypedArray[]) => (chunk: TypedArray) => {
      queue.push(chunk);
      if (lefts.length === 0 || rights.length === 0) return;
      const [a, b] = [lefts.shift()!, rights.shift()!];
      const inPlace = out.whole?.subarray(offset, offset + a.length);
      const target = inPlace ?? (left.writable ? a : right.writable ? b : out.kind.allocate(a.length));
      combineArrays(operation, a, b, target, path, placeOf(offset));
      offset += a.length;
      out.push(target);
    };
    left.read(readInto(lefts));
    right.read(readInto(rights));
    return out;
  }

  get byteLength(): number {
    return this.length * this.kind.elementBytes;
  }

  push(chunk: TypedArray): void {
    if (this.reader) this.reader(chunk);
    else this.waiting.push(chunk);
  }

  read(reader: (chunk: TypedArray) => void): void {
    this.reader = reader;
    for (const chunk of this.waiting.splice(0)) reader(chunk);
  }

  /** Calls `onFull` with one array for the whole lane, which has a buffer to itself. */
  gather(onFull: (whole: TypedArray) => void): void {
    let filled = 0;
    this.read((chunk) => {
      const isAll = chunk.length === this.length && chunk.byteLength === chunk.buffer.byteLength;
      if (isAll && this.writable) return onFull(chunk);
      const whole = (this.whole ??= this.kind.allocate(this.length));
      if (chunk.buffer !== whole.buffer) bytesOf(whole).set(bytesOf(chunk), filled);
      filled += chunk.byteLength;
      if (filled === whole.byteLength) onFull(whole);
    });
  }
}

/** The elements in every chunk but a lane's last. */
export function chunkLength(kind: ArrayKind, chunkBytes: number): number {
  return Math.max(1, Math.floor(chunkBytes / kind.elementBytes));
}
