import { createHash } from 'node:crypto';
import { bytesOf, isRecord, isTypedArray } from '#api/values.js';
import type { Fields, TypedArray } from '#api/values.js';

const BUFFER_BYTES = 16 * 1024;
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

/** Marks the end of a container, in the stack of what is left to hash. */
class Closing {
  constructor(readonly container: object) {}
}

class Hasher {
  private readonly hash = createHash('sha256');
  private readonly buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  private used = 0;
  private readonly open = new Set<object>();
  /** Containers that a cycle runs through. Each is hashed once, or a linked graph would take exponential time. */
  private readonly cyclic = new Set<object>();
  private cycleSeen = false;

  add(root: unknown): void {
    const stack = [root];
    while (stack.length > 0) {
      const value = stack.pop();
      if (value instanceof Closing) {
        this.open.delete(value.container);
        if (this.cycleSeen) this.cyclic.add(value.container);
      } else if (typeof value !== 'object' || value === null) this.addPrimitive(value);
      else if (isTypedArray(value)) this.addArray(value);
      else if (value instanceof Date) this.addNumber('t', value.getTime());
      else if (value instanceof ArrayBuffer) this.addArray(new Uint8Array(value));
      else if (this.open.has(value) || this.cyclic.has(value)) {
        this.cycleSeen = true;
        this.addNumber('c', 0);
      } else {
        const [tag, items] = contentsOf(value);
        this.addNumber(tag, items.length);
        this.open.add(value);
        stack.push(new Closing(value));
        for (let i = items.length - 1; i >= 0; i--) stack.push(items[i]);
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
  }

  private addNumber(tag: string, value: number): void {
    if (this.used + 9 > BUFFER_BYTES) this.flush();
    this.buffer[this.used] = tag.charCodeAt(0);
    if (Number.isNaN(value)) this.buffer.fill(0xff, this.used + 1, this.used + 9);
    else this.buffer.writeDoubleLE(value, this.used + 1);
    this.used += 9;
  }

  private addText(tag: string, text: string): void {
    this.addNumber(tag, text.length);
    if (this.used + 2 * text.length > BUFFER_BYTES) {
      this.flush();
      this.hash.update(text, 'utf16le');
    } else this.used += this.buffer.write(text, this.used, 'utf16le');
  }

  private addArray(array: TypedArray): void {
    const name = array[Symbol.toStringTag];
    this.addText('a', name);
    this.addNumber('l', array.length);
    const bytes = bytesOf(name.startsWith('Float') ? withOneNaN(array as Float64Array) : array);
    this.flush();
    for (let at = 0; at < bytes.length; at += UPDATE_BYTES) this.hash.update(bytes.subarray(at, at + UPDATE_BYTES));
  }

  private flush(): void {
    this.hash.update(this.buffer.subarray(0, this.used));
    this.used = 0;
  }
}

function contentsOf(value: object): [tag: string, items: readonly unknown[]] {
  if (Array.isArray(value)) return ['L', value];
  if (value instanceof Set) return ['S', [...(value as Set<unknown>)]];
  if (value instanceof Map) return ['M', [...(value as Map<unknown, unknown>)].flat()];
  const fields = value as Fields;
  const isHandle = !isRecord(value) && (typeof fields.close === 'function' || typeof fields.emit === 'function');
  return isHandle ? ['H', []] : ['R', Object.entries(fields).flat()];
}

/** Which NaN an operation yields depends on how V8 compiled it, so its bits are no part of a value. */
function withOneNaN(array: Float64Array): Float64Array {
  return array.includes(NaN) ? array.map((value) => (Number.isNaN(value) ? NaN : value)) : array;
}
