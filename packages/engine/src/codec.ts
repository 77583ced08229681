import { Packr } from 'msgpackr';
import { bytesOf } from '#api/values.js';
import type { TypedArray } from '#api/values.js';
import { kindOf, kindOfCode } from './array-kinds.js';
import { Lane, needsLane } from './lane.js';
import { MAX_VALUE_BYTES, fromTree, malformed, toTree } from './value-tree.js';

/**
 * A value ready to travel. The head is a 32-bit length, that many bytes of msgpack (the tree, and a table of its
 * arrays), then the raw bytes of every array that has no lane.
 */
export interface Parcel {
  head: Uint8Array;
  lanes: Lane[];
}

type TableRow = [kind: number, length: number, hasLane: boolean];

const packr = new Packr({ useRecords: false });
const LENGTH_BYTES = 4;

/** Lanes in `value` stay lanes. Given `chunkBytes`, large arrays become lanes too, which alias them. */
export function packValue(value: unknown, name: string, chunkBytes?: number): Parcel {
  const { tree, arrays } = toTree(value, name);
  const lanes: Lane[] = [];
  const inline: Uint8Array[] = [];
  const table = arrays.map((array): TableRow => {
    const cut = !(array instanceof Lane) && chunkBytes !== undefined && needsLane(array, chunkBytes);
    const part = cut ? Lane.of(array, chunkBytes, false) : array;
    if (part instanceof Lane) {
      lanes.push(part);
      return [part.kind.code, part.length, true];
    }
    inline.push(bytesOf(part));
    return [kindOf(part)!.code, part.length, false];
  });
  const skeleton = packr.pack([tree, table]);
  const length = Buffer.allocUnsafe(LENGTH_BYTES);
  length.writeUInt32LE(skeleton.length);
  return { head: Buffer.concat([length, skeleton, ...inline]), lanes };
}

/** Reads a head. `place` is given each lane, still empty, and says what stands for it in the value. */
export function unpackValue(head: Uint8Array, place: (lane: Lane) => unknown): unknown {
  try {
    const bytes = Buffer.from(head.buffer, head.byteOffset, head.length);
    let at = LENGTH_BYTES + bytes.readUInt32LE();
    let total = 0;
    const [tree, table] = packr.unpack(bytes.subarray(LENGTH_BYTES, at)) as [unknown, TableRow[]];
    const arrays = table.map(([code, length, hasLane]) => {
      const kind = kindOfCode(code)!;
      const size = length * kind.elementBytes;
      total += size;
      if (!Number.isInteger(length) || length < 0 || total > MAX_VALUE_BYTES) throw new RangeError('array length');
      if (hasLane) return place(new Lane(kind, length, true));
      if (at + size > bytes.length) throw new RangeError('truncated array');
      const array = kind.allocate(length);
      bytesOf(array).set(bytes.subarray(at, (at += size)));
      return array;
    });
    if (at !== bytes.length) throw new RangeError('wrong length');
    return fromTree(tree, arrays);
  } catch (error) {
    throw malformed(error);
  }
}

/** A whole value in one buffer, which aliases nothing. */
export function encodeValue(value: unknown, name: string): Uint8Array {
  return packValue(value, name).head;
}

export function decodeValue(bytes: Uint8Array): unknown {
  return unpackValue(bytes, () => {
    throw new RangeError('a lane in a whole value');
  });
}

/** The value as it would arrive on another evaluator: checked, and sharing nothing with the original or itself. */
export function copyValue<T>(value: T, name: string): T {
  const { tree, arrays } = toTree(value, name);
  return fromTree(tree, (arrays as TypedArray[]).map(copyArray)) as T;
}

export function copyArray(array: TypedArray): TypedArray {
  const copy = kindOf(array)!.allocate(array.length);
  // Between arrays of one kind, this moves the bytes as they are.
  (copy as Float64Array).set(array as Float64Array);
  return copy;
}
