import { isRecord, isTypedArray } from '#api/values.js';
import type { TypedArray } from '#api/values.js';
import { Lane } from './lane.js';

export const MAX_VALUE_BYTES = 1024 * 1024 * 1024;
export const MAX_DEPTH = 100;

const ITEM_BYTES = 8;
const CONTAINER_BYTES = 64;
/** A few containers that share their items can stand for billions, so a value is measured before it grows past this. */
const UNMEASURED_BYTES = 16 * 1024 * 1024;
/** Measuring a smaller container again costs less than remembering its size. */
const REMEMBERED_BYTES = 1024;

/** Why a value cannot travel. On its way up it gathers the path to the fault, innermost first. */
export class Refusal extends Error {
  readonly segments: string[] = [];
}

/** Holds a value to the limit while a walk builds something of its size. */
export class Gauge {
  private bytes = 0;
  private bytesUntilMeasuring = UNMEASURED_BYTES;

  constructor(private readonly root: unknown) {}

  count(bytes: number): void {
    if ((this.bytes += bytes) > MAX_VALUE_BYTES) throw tooLarge();
  }

  /** Counts bytes that are about to be allocated. */
  reserve(bytes: number): void {
    this.count(bytes);
    if ((this.bytesUntilMeasuring -= bytes) >= 0) return;
    this.bytesUntilMeasuring = Infinity;
    if (sizeOfValue(this.root) > MAX_VALUE_BYTES) throw tooLarge();
  }

  /** A key and its value are two items. */
  reserveContainer(items: number): void {
    this.reserve(CONTAINER_BYTES + items * ITEM_BYTES);
  }
}

function tooLarge(): Refusal {
  return new Refusal('takes the value past the limit of 1 GiB; use a narrower type, or keep it in the partitions');
}

/** What a `Gauge` would count, or some number past the limit. It visits a large container that is shared only once. */
export function sizeOfValue(value: unknown, onArray?: (array: TypedArray | Lane) => void): number {
  return typeof value === 'number' ? 0 : measure(value, 0, new Map(), onArray);
}

function measure(
  value: unknown,
  depth: number,
  known: Map<unknown, number>,
  onArray: ((array: TypedArray | Lane) => void) | undefined,
): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return 0;
  if (value instanceof Lane || isTypedArray(value)) {
    onArray?.(value);
    return value.byteLength;
  }
  let bytes = known.get(value) ?? 0;
  if (bytes > 0) return bytes;
  if (isRecord(value)) {
    for (const key of Object.keys(value)) {
      bytes += 2 * ITEM_BYTES + key.length + measure(value[key], depth + 1, known, onArray);
      if (bytes > MAX_VALUE_BYTES) break;
    }
  } else if (Array.isArray(value) || value instanceof Set) {
    for (const item of value as Iterable<unknown>) {
      if ((bytes += ITEM_BYTES + measure(item, depth + 1, known, onArray)) > MAX_VALUE_BYTES) break;
    }
  } else if (value instanceof Map) {
    for (const [key, item] of value) {
      bytes += 2 * ITEM_BYTES + measure(key, depth + 1, known, onArray) + measure(item, depth + 1, known, onArray);
      if (bytes > MAX_VALUE_BYTES) break;
    }
  } else return 0;
  bytes += CONTAINER_BYTES;
  if (bytes >= REMEMBERED_BYTES) known.set(value, bytes);
  return bytes;
}
