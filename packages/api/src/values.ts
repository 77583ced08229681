export type NumberArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array;

export type TypedArray = NumberArray | BigInt64Array | BigUint64Array;

export type Fields = Record<string, unknown>;

export function isTypedArray(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && !(value instanceof DataView);
}

/** An object literal, or one with no prototype. */
export function isRecord(value: unknown): value is Fields {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Assigns a field, even one named `__proto__`. */
export function setField(record: Fields, key: string, value: unknown): void {
  if (key !== '__proto__') record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A record like `model`, with the given keys. */
export function buildRecord(model: Fields, keys: string[], field: (key: string) => unknown): Fields {
  const record = (Object.getPrototypeOf(model) ? {} : Object.create(null)) as Fields;
  for (const key of keys) setField(record, key, field(key));
  return record;
}

/** A zeroed array of the same type as `model`. */
export function allocateLike<T extends TypedArray>(model: T, length: number): T {
  if (Buffer.isBuffer(model)) return Buffer.alloc(length) as unknown as T;
  return new (model.constructor as new (length: number) => T)(length);
}

export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

/** What a value is, for messages: "a string", "a Float64Array of 3". */
export function describeValue(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (isRecord(value)) return 'a record';
  const name = typeof value === 'object' ? value.constructor?.name || 'object' : typeof value;
  const length = isTypedArray(value) ? ` of ${value.length}` : '';
  return `${/^[aeio]/i.test(name) ? 'an' : 'a'} ${name}${length}`;
}

/** A step into a value, as it is written in code. */
export function pathSegment(key: string | number): string {
  return typeof key === 'string' && /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

export function* stringsIn(value: unknown): Generator<string> {
  if (typeof value === 'string') yield value;
  else if (Array.isArray(value) || value instanceof Set || value instanceof Map) {
    for (const item of value) yield* stringsIn(item);
  } else if (isRecord(value)) yield* stringsIn(Object.values(value));
}
