import { createCipheriv, createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual, types } from 'node:util';
import { bytesOf, isRecord, isTypedArray } from '#api/values.js';
import type { Fields, TypedArray } from '#api/values.js';

const BUFFER_BYTES = 16 * 1024;
/** Smaller objects are hashed again when they recur, which keeps the table of shared ones short. */
const SHARED_ITEMS = 64;
/** V8's header for an object or an array, roughly. */
const OBJECT_BYTES = 48;
const PLAIN = new Set<unknown>([null, Object.prototype, Array.prototype, Map.prototype, Set.prototype]);
const UPDATE_BYTES = 256 * 1024 * 1024;

/**
 * The SHA-256 of a value's content, in hex. It takes any value, since loaded data need not travel: an instance counts
 * by its enumerable fields, and functions and handles (streams, connections) by their presence alone. All NaNs are one.
 */
export function fingerprint(value: unknown): string {
  const hasher = new Hasher();
  hasher.add(value);
  return hasher.digest();
}

/**
 * The same for loaded data, which may share one large object among many rows: that is hashed once, and then referred
 * to. So the sharing is part of the hash, as it is of what a deterministic `load` returns.
 */
export function fingerprintData(data: unknown): string {
  return examineData(data).fingerprint;
}

/**
 * Beside the fingerprint: about how much memory the data takes, and the first thing in it whose state the fingerprint
 * may miss, such as a closure or an instance with private fields.
 */
export function examineData(data: unknown): { fingerprint: string; bytes: number; opaque?: string } {
  const hasher = new Hasher(new Map());
  hasher.add(data);
  return { fingerprint: hasher.digest(), bytes: hasher.bytes, opaque: hasher.opaque };
}

/**
 * Tells whether data in this process has changed by accident, far sooner than a fingerprint. Large arrays count by
 * a checksum of their bytes, so it means nothing elsewhere. A field that is set on an array or a Map counts too.
 */
export function checksumData(data: unknown): string {
  const hasher = new Hasher(new Map(), true);
  hasher.add(data);
  return hasher.digest();
}

/** Marks the end of a container, in the stack of what is left to hash. */
class Closing {
  constructor(
    readonly container: object,
    readonly enteredAt: number,
  ) {}
}

class Hasher {
  bytes = 0;
  opaque?: string;
  private readonly hash = createHash('sha256');
  private readonly buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  private used = 0;
  private readonly entered = new Set<object>();
  /** Containers that a cycle runs through. Each is hashed once, or a linked graph would take exponential time. */
  private readonly cyclic = new Set<object>();
  private cycleSeen = false;

  constructor(
    private readonly shared?: Map<unknown, number>,
    private readonly quick = false,
  ) {}

  add(root: unknown): void {
    const stack = [root];
    for (let items = 0; stack.length > 0; items++) {
      const value = stack.pop();
      if (value instanceof Closing) {
        this.entered.delete(value.container);
        if (this.cycleSeen) this.cyclic.add(value.container);
        if (items - value.enteredAt > SHARED_ITEMS) this.shared?.set(value.container, this.shared.size);
      } else if (typeof value !== 'object' || value === null) this.addPrimitive(value);
      else if (this.shared?.has(value)) this.addNumber('r', this.shared.get(value)!);
      else if (value instanceof Date) this.addNumber('t', value.getTime());
      else if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) {
        const array = isTypedArray(value) ? value : ArrayBuffer.isView(value) ? bytesOf(value) : new Uint8Array(value);
        this.addArray(array);
        const fields = this.quick && array === value ? fieldsOf(value) : [];
        stack.push(...fields);
        // A field may lead back to its array.
        if (fields.length > 0 || array.length > SHARED_ITEMS * SHARED_ITEMS) this.shared?.set(value, this.shared.size);
      } else if (this.entered.has(value) || this.cyclic.has(value)) {
        this.cycleSeen = true;
        this.addNumber('c', 0);
      } else {
        const [tag, own] = contentsOf(value);
        const fields = this.quick && tag !== 'R' && tag !== 'H' ? fieldsOf(value) : [];
        const contents = fields.length > 0 ? [...own, ...fields] : own;
        if (!PLAIN.has(Object.getPrototypeOf(value))) this.opaque ??= `an instance of ${value.constructor?.name}`;
        this.bytes += OBJECT_BYTES;
        this.addNumber(tag, contents.length);
        this.entered.add(value);
        stack.push(new Closing(value, items));
        for (let i = contents.length - 1; i >= 0; i--) stack.push(contents[i]);
      }
    }
  }

  digest(): string {
    this.flush();
    return this.hash.digest('hex');
  }

  private addPrimitive(value: unknown): void {
    if (typeof value === 'number') this.addNumber('n', value);
    else if (typeof value === 'string') this.addText('s', value);
    else if (typeof value === 'bigint') this.addText('i', value.toString());
    else if (typeof value === 'boolean') this.addNumber('b', Number(value));
    else this.addText('k', value === null ? 'null' : typeof value);
    if (typeof value === 'function' || typeof value === 'symbol') this.opaque ??= `a ${typeof value}`;
  }

  private addNumber(tag: string, value: number): void {
    if (this.used + 9 > BUFFER_BYTES) this.flush();
    this.buffer[this.used] = tag.charCodeAt(0);
    if (Number.isNaN(value)) this.buffer.fill(0xff, this.used + 1, this.used + 9);
    else this.buffer.writeDoubleLE(value, this.used + 1);
    this.used += 9;
    this.bytes += 8;
  }

  private addText(tag: string, text: string): void {
    this.addNumber(tag, text.length);
    this.bytes += text.length;
    if (this.used + 2 * text.length > BUFFER_BYTES) {
      this.flush();
      this.hash.update(text, 'utf16le');
    } else this.used += this.buffer.write(text, this.used, 'utf16le');
  }

  private addArray(array: TypedArray): void {
    const name = array[Symbol.toStringTag];
    this.addText('a', name);
    this.addNumber('l', array.length);
    this.bytes += OBJECT_BYTES + array.byteLength;
    if (this.quick && array.byteLength > BUFFER_BYTES) {
      this.addText('q', checksumOf(bytesOf(array)));
      return;
    }
    const bytes = bytesOf(name.startsWith('Float') ? withOneNaN(array as Float64Array) : array);
    this.flush();
    for (const piece of piecesOf(bytes)) this.hash.update(piece);
  }

  private flush(): void {
    this.hash.update(this.buffer.subarray(0, this.used));
    this.used = 0;
  }
}

function* piecesOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += UPDATE_BYTES) yield bytes.subarray(at, at + UPDATE_BYTES);
}

/** GCM's tag, which keeps up with the memory, where a CRC-32 takes twice as long. Nothing is encrypted, and no key secret. */
function checksumOf(bytes: Uint8Array): string {
  const gcm = createCipheriv('aes-128-gcm', Buffer.alloc(16), Buffer.alloc(12));
  for (const piece of piecesOf(bytes)) gcm.setAAD(piece);
  gcm.final();
  return gcm.getAuthTag().toString('hex');
}

function contentsOf(value: object): [tag: string, items: readonly unknown[]] {
  if (Array.isArray(value)) return ['L', value];
  if (value instanceof Set) return ['S', [...(value as Set<unknown>)]];
  if (value instanceof Map) return ['M', [...(value as Map<unknown, unknown>)].flat()];
  if (isRecord(value)) return ['R', Object.entries(value).flat()];
  // Streams, connections and file descriptors differ from one process to the next.
  if (value instanceof EventEmitter) return ['H', []];
  return [
    'R',
    Object.entries(value)
      .filter(([name]) => name !== 'fd')
      .flat(),
  ];
}

/** The names and values of a collection's fields, such as `rows.cursor`, but not its elements. */
function fieldsOf(collection: object): unknown[] {
  const isList = Array.isArray(collection) || isTypedArray(collection);
  if (isList && collection.length > SHARED_ITEMS) {
    // Listing the keys would make a string of every index.
    const bare = Array.isArray(collection) ? collection.slice() : collection.subarray();
    if (isDeepStrictEqual(collection, bare)) return [];
  }
  const keys = Object.keys(collection);
  const first = isList ? keys.findLastIndex((key) => /^\d+$/.test(key)) + 1 : 0;
  return keys.slice(first).flatMap((key) => [key, (collection as Fields)[key]]);
}

/** Which NaN an operation yields depends on how V8 compiled it, so its bits are no part of a value. */
function withOneNaN(array: Float64Array): Float64Array {
  return array.includes(NaN) ? array.map((value) => (Number.isNaN(value) ? NaN : value)) : array;
}
