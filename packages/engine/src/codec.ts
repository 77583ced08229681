import { bytesOf } from '#api/values.js';
import { kindOf, kindOfCode } from './array-kinds.js';
import { Lane, needsLane } from './lane.js';
import { packSkeleton, readSkeleton } from './skeleton.js';
import type { TableRow } from './skeleton.js';
import { MAX_VALUE_BYTES } from './value-size.js';
import { fromTree, malformed, toTree } from './value-tree.js';

/**
 * A value ready to travel. The head is a 32-bit length, that many bytes of msgpack (the tree, and a table of its
 * arrays), then the raw bytes of every array that has no lane.
 */
export interface Parcel {
  head: Uint8Array;
  lanes: Lane[];
}

/** Lanes in `value` stay lanes. Given `chunkBytes`, large arrays become lanes too, which alias them. */
export function packValue(value: unknown, name: string, chunkBytes?: number): Parcel {
  const { tree, arrays } = toTree(value, name);
  const lanes: Lane[] = [];
  const inline: Uint8Array[] = [];
  let inlineBytes = 0;
  const table = arrays.map((array): TableRow => {
    const cut = !(array instanceof Lane) && chunkBytes !== undefined && needsLane(array, chunkBytes);
    const part = cut ? Lane.of(array, chunkBytes, false) : array;
    if (part instanceof Lane) {
      lanes.push(part);
      return [part.kind.code, part.length, true];
    }
    inline.push(bytesOf(part));
    inlineBytes += part.byteLength;
    return [kindOf(part)!.code, part.length, false];
  });
  const skeleton = packSkeleton([tree, table]);
  const head = Buffer.allocUnsafe(skeleton.length + inlineBytes);
  head.set(skeleton);
  for (let i = 0, at = skeleton.length; i < inline.length; at += inline[i++]!.length) head.set(inline[i]!, at);
  return { head, lanes };
}

/** Reads a head. `onLane` is given each lane of the value, still empty. */
export function unpackValue(head: Uint8Array, onLane: (lane: Lane) => void): unknown {
  try {
    const { skeleton, bytes } = readSkeleton(head);
    let at = bytes.length;
    let total = 0;
    // Indexed, as destructuring an array costs an iterator until V8 has optimised the function.
    const arrays = skeleton[1].map((row) => {
      const kind = kindOfCode(row[0])!;
      const length = row[1];
      const size = length * kind.elementBytes;
      total += size;
      if (!Number.isInteger(length) || length < 0 || total > MAX_VALUE_BYTES) throw new RangeError('array length');
      if (row[2]) {
        const lane = new Lane(kind, length, true);
        onLane(lane);
        return lane;
      }
      if (at + size > head.length) throw new RangeError('truncated array');
      const array = kind.allocate(length);
      bytesOf(array).set(new Uint8Array(head.buffer, head.byteOffset + at, size));
      at += size;
      return array;
    });
    if (at !== head.length) throw new RangeError('wrong length');
    return fromTree(skeleton[0], arrays);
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
