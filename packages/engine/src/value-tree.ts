import { CodedError } from '#api/errors.js';
import { describeValue, isRecord, pathSegment, setField } from '#api/values.js';
import type { Fields, TypedArray } from '#api/values.js';
import { kindOf } from './array-kinds.js';
import { Lane } from './lane.js';
import { Gauge, MAX_DEPTH, MAX_VALUE_BYTES, Refusal } from './value-size.js';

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

/** Whether a value is nothing, a number or one typed array that can travel: the commonest, which need no tree. */
export function isLeaf(value: unknown): value is undefined | number | TypedArray {
  if (!ArrayBuffer.isView(value)) return value === undefined || typeof value === 'number';
  return value.byteLength <= MAX_VALUE_BYTES && kindOf(value) !== undefined;
}

/** `name` starts the path in the message that refuses a value. */
export function toTree(value: unknown, name: string): ValueTree {
  const writer = new TreeWriter(new Gauge(value));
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

  constructor(private readonly gauge: Gauge) {}

  write(value: unknown, depth: number): unknown {
    switch (typeof value) {
      case 'number':
        return Object.is(value, -0) ? [Tag.negativeZero] : value;
      case 'boolean':
        return value;
      case 'string':
        this.gauge.count(value.length);
        // UTF-8 has no lone surrogates, and a decoder may drop a leading byte order mark.
        return (value as string & { isWellFormed(): boolean }).isWellFormed() && value.charCodeAt(0) !== 0xfeff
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
      this.gauge.count(array.byteLength);
      return [Tag.array, this.arrays.push(array) - 1];
    }
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype === Date.prototype) return [Tag.date, (value as Date).getTime()];
    if (depth >= MAX_DEPTH) throw new Refusal(`contains itself, or nests more than ${MAX_DEPTH} deep; flatten it`);
    if (prototype === Array.prototype) return this.writeItems(Tag.list, value as unknown[], depth);
    if (prototype === Set.prototype) return this.writeItems(Tag.set, [...(value as Set<unknown>)], depth);
    if (prototype === Map.prototype) {
      const items: unknown[] = [];
      (value as Map<unknown, unknown>).forEach((item, key) => items.push(key, item));
      return this.writeItems(Tag.map, items, depth);
    }
    if (!isRecord(value)) throw cannotTravel(value);
    if (hasSymbolKey(value)) throw new Refusal('has a symbol for a key, which cannot travel; use a string');
    const items: unknown[] = [];
    for (const key of Object.keys(value)) items.push(key, value[key]);
    return this.writeItems(prototype ? Tag.record : Tag.bareRecord, items, depth);
  }

  private writeItems(tag: number, items: unknown[], depth: number): unknown[] {
    this.gauge.reserveContainer(items.length);
    // Pushing would leave room for 16 more, which for a small object is most of its memory.
    const node = Array<unknown>(items.length + 1);
    node[0] = tag;
    let i = 0;
    try {
      for (; i < items.length; i++) node[i + 1] = this.write(items[i], depth + 1);
    } catch (error) {
      if (error instanceof Refusal) error.segments.push(segmentOf(tag, items, i));
      throw error;
    }
    return node;
  }
}

export function hasSymbolKey(record: Fields): boolean {
  return Object.getOwnPropertySymbols(record).some((key) => Object.prototype.propertyIsEnumerable.call(record, key));
}

/** The step to one of a container's items, in which keys and values alternate. */
function segmentOf(tag: number, items: unknown[], index: number): string {
  if (tag === Tag.list || tag === Tag.set) return pathSegment(index);
  if (tag === Tag.map) return index % 2 ? `.get(${keyText(items[index - 1])})` : '.keys()';
  return pathSegment(items[index - 1] as string);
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

  if (tag === Tag.list || tag === Tag.set) {
    const items = node.slice(1) as unknown[];
    for (let i = 0; i < items.length; i++) items[i] = fromTree(items[i], arrays, depth + 1);
    return tag === Tag.list ? items : new Set(items);
  }
  if (node.length % 2 === 0) throw malformed();
  if (tag === Tag.map) {
    const map = new Map<unknown, unknown>();
    for (let i = 1; i < node.length; i += 2) {
      map.set(fromTree(node[i], arrays, depth + 1), fromTree(node[i + 1], arrays, depth + 1));
    }
    return map;
  }
  if (tag !== Tag.record && tag !== Tag.bareRecord) throw malformed();
  const record = (tag === Tag.record ? {} : Object.create(null)) as Fields;
  for (let i = 1; i < node.length; i += 2) {
    const key = fromTree(node[i], arrays, depth + 1);
    if (typeof key !== 'string') throw malformed();
    setField(record, key, fromTree(node[i + 1], arrays, depth + 1));
  }
  return record;
}

export function malformed(cause?: unknown): CodedError {
  return new CodedError('INTERNAL', 'malformed value', { cause });
}
