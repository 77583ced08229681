import { CodedError } from '#api/errors.js';
import { describeValue, isRecord, pathSegment, setField } from '#api/values.js';
import type { Fields, TypedArray } from '#api/values.js';
import { kindOf } from './array-kinds.js';
import { Lane } from './lane.js';

export const MAX_VALUE_BYTES = 1024 * 1024 * 1024;
export const MAX_DEPTH = 100;

/**
 * A value as plain lists, numbers, booleans, null and well-formed strings: all that msgpackr carries exactly. Anything
 * else is a list that starts with its tag. Typed arrays stand aside, in `arrays`.
 */
export interface ValueTree {
  tree: unknown;
  arrays: (TypedArray | Lane)[];
}

// Part of the stored format.
const Tag = {
  list: 0,
  record: 1,
  bareRecord: 2,
  map: 3,
  set: 4,
  array: 5,
  undefined: 6,
  negativeZero: 7,
  bigint: 8,
  date: 9,
  utf16: 10,
} as const;

const ITEM_BYTES = 8;
const CONTAINER_BYTES = 64;
/** A few containers that share their items can stand for billions, so a tree is measured before it grows past this. */
const UNMEASURED_BYTES = 16 * 1024 * 1024;

class Refusal extends Error {
  readonly segments: string[] = [];
}

/** Whether a value is nothing, a number or one typed array that can travel: the commonest, which need no tree. */
export function isLeaf(value: unknown): value is undefined | number | TypedArray {
  if (!ArrayBuffer.isView(value)) return value === undefined || typeof value === 'number';
  return value.byteLength <= MAX_VALUE_BYTES && kindOf(value) !== undefined;
}

/** `name` starts the path in the message that refuses a value. */
export function toTree(value: unknown, name: string): ValueTree {
  const writer = new TreeWriter(value);
  try {
    return { tree: writer.write(value, 0), arrays: writer.arrays };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const segments = error.segments.reverse();
    const path = segments.length > 12 ? `${segments.slice(0, 12).join('')}…` : segments.join('');
    throw new CodedError('BAD_VALUE', `${name}${path} ${error.message}`);
  }
}

class TreeWriter {
  readonly arrays: (TypedArray | Lane)[] = [];
  private bytes = 0;
  private bytesUntilMeasuring = UNMEASURED_BYTES;

  constructor(private readonly root: unknown) {}

  write(value: unknown, depth: number): unknown {
    switch (typeof value) {
      case 'number':
        return Object.is(value, -0) ? [Tag.negativeZero] : value;
      case 'boolean':
        return value;
      case 'string':
        this.count(value.length);
        // UTF-8 has no lone surrogates, and a decoder may drop a leading byte order mark.
        return (value as string & { isWellFormed(): boolean }).isWellFormed() && !value.startsWith('\uFEFF')
          ? value
          : [Tag.utf16, Buffer.from(value, 'utf16le').toString('base64')];
      case 'undefined':
        return [Tag.undefined];
      case 'bigint':
        return [Tag.bigint, value.toString()];
      case 'object':
        return value === null ? null : this.writeObject(value, depth);
      default:
        throw cannotTravel(value);
    }
  }

  private writeObject(value: object, depth: number): unknown[] {
    if (value instanceof Lane || kindOf(value)) {
      const array = value as TypedArray | Lane;
      this.count(array.byteLength);
      return [Tag.array, this.arrays.push(array) - 1];
    }
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype === Date.prototype) return [Tag.date, (value as Date).getTime()];
    if (depth >= MAX_DEPTH) throw new Refusal(`contains itself, or nests more than ${MAX_DEPTH} deep; flatten it`);
    if (prototype === Array.prototype) return this.writeItems(Tag.list, value as unknown[], depth, pathSegment);
    if (prototype === Set.prototype) return this.writeItems(Tag.set, [...(value as Set<unknown>)], depth, pathSegment);
    if (prototype === Map.prototype) {
      const items = [...(value as Map<unknown, unknown>)].flat();
      return this.writeItems(Tag.map, items, depth, (i) => (i % 2 ? `.get(${keyText(items[i - 1])})` : '.keys()'));
    }
    if (!isRecord(value)) throw cannotTravel(value);
    if (Object.getOwnPropertySymbols(value).some((key) => Object.prototype.propertyIsEnumerable.call(value, key))) {
      throw new Refusal('has a symbol for a key, which cannot travel; use a string');
    }
    const items: unknown[] = [];
    for (const key of Object.keys(value)) items.push(key, value[key]);
    return this.writeItems(prototype ? Tag.record : Tag.bareRecord, items, depth, (i) =>
      pathSegment(items[i - 1] as string),
    );
  }

  private writeItems(tag: number, items: unknown[], depth: number, segment: (index: number) => string): unknown[] {
    const bytes = CONTAINER_BYTES + items.length * ITEM_BYTES;
    this.count(bytes);
    if ((this.bytesUntilMeasuring -= bytes) < 0) {
      this.bytesUntilMeasuring = Infinity;
      if (leastBytes(this.root, new Map()) > MAX_VALUE_BYTES) throw tooLarge();
    }
    const node: unknown[] = [tag];
    try {
      for (let i = 0; i < items.length; i++) node.push(this.write(items[i], depth + 1));
    } catch (error) {
      if (error instanceof Refusal) error.segments.push(segment(node.length - 1));
      throw error;
    }
    return node;
  }

  private count(bytes: number): void {
    this.bytes += bytes;
    if (this.bytes > MAX_VALUE_BYTES) throw tooLarge();
  }
}

/** A lower bound on what `TreeWriter` counts, which visits a shared container once. */
function leastBytes(value: unknown, known: Map<unknown, number>, depth = 0): number {
  const isCollection = value instanceof Map || value instanceof Set;
  if (!(isCollection || Array.isArray(value) || isRecord(value)) || depth > MAX_DEPTH) return 0;
  if (known.has(value)) return known.get(value)!;
  const items = isRecord(value) ? Object.values(value) : value instanceof Map ? [...value].flat() : value;
  let bytes = CONTAINER_BYTES;
  for (const item of items as Iterable<unknown>) {
    bytes += ITEM_BYTES + leastBytes(item, known, depth + 1);
    if (bytes > MAX_VALUE_BYTES) break;
  }
  known.set(value, bytes);
  return bytes;
}

function tooLarge(): Refusal {
  return new Refusal('takes the value past the limit of 1 GiB; use a narrower type, or keep it in the partitions');
}

function keyText(key: unknown): string {
  return typeof key === 'string' || typeof key === 'number' ? JSON.stringify(key) : '…';
}

function cannotTravel(value: unknown): Refusal {
  return new Refusal(
    `is ${describeValue(value)}, which cannot travel; use JSON values, bigint, Date, Map, Set or typed arrays`,
  );
}

/** Builds a fresh value around `arrays`. It throws on a tree that `toTree` could not have made. */
export function fromTree(node: unknown, arrays: readonly unknown[], depth = 0): unknown {
  if (node === null || typeof node === 'number' || typeof node === 'string' || typeof node === 'boolean') return node;
  if (!Array.isArray(node) || depth > MAX_DEPTH + 1) throw malformed();
  const tag: unknown = node[0];
  const detail: unknown = node[1];
  if (tag === Tag.array && typeof detail === 'number' && arrays[detail]) return arrays[detail];
  if (tag === Tag.undefined) return undefined;
  if (tag === Tag.negativeZero) return -0;
  if (tag === Tag.bigint && typeof detail === 'string') return BigInt(detail);
  if (tag === Tag.date && typeof detail === 'number') return new Date(detail);
  if (tag === Tag.utf16 && typeof detail === 'string') return Buffer.from(detail, 'base64').toString('utf16le');

  const items: unknown[] = [];
  for (let i = 1; i < node.length; i++) items.push(fromTree(node[i], arrays, depth + 1));
  if (tag === Tag.list) return items;
  if (tag === Tag.set) return new Set(items);
  if (items.length % 2) throw malformed();
  if (tag === Tag.map) {
    const map = new Map<unknown, unknown>();
    for (let i = 0; i < items.length; i += 2) map.set(items[i], items[i + 1]);
    return map;
  }
  if (tag !== Tag.record && tag !== Tag.bareRecord) throw malformed();
  const record = (tag === Tag.record ? {} : Object.create(null)) as Fields;
  for (let i = 0; i < items.length; i += 2) {
    const key = items[i];
    if (typeof key !== 'string') throw malformed();
    setField(record, key, items[i + 1]);
  }
  return record;
}

export function malformed(cause?: unknown): CodedError {
  return new CodedError('INTERNAL', 'malformed value', { cause });
}
