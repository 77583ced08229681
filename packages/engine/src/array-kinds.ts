import type { TypedArray } from '#api/values.js';

export interface ArrayKind {
  /** Its number in encoded values: part of the stored format. */
  readonly code: number;
  readonly name: string;
  readonly elementBytes: number;
  readonly prototype: object;
  /** Its content is arbitrary: the caller fills all of it. */
  allocate(length: number): TypedArray;
  /** `bytes` must be aligned for this kind. */
  view(bytes: Uint8Array): TypedArray;
}

interface ArrayClass {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
  readonly prototype: object;
}

const NAMES = [
  'Uint8Array',
  'Int8Array',
  'Uint8ClampedArray',
  'Int16Array',
  'Uint16Array',
  'Int32Array',
  'Uint32Array',
  'Float32Array',
  'Float64Array',
  'BigInt64Array',
  'BigUint64Array',
  'Buffer',
  'Float16Array',
];

/** From this length, not zeroing an array saves more than the way round through a Buffer costs. */
const UNZEROED_LENGTH = 4096;

function describeKind(name: string, code: number): ArrayKind | undefined {
  const type = (globalThis as unknown as Record<string, ArrayClass | undefined>)[name];
  if (!type) return undefined;
  const elementBytes = type.BYTES_PER_ELEMENT;
  const isBuffer = name === 'Buffer';
  const view = ({ buffer, byteOffset, length }: Uint8Array): TypedArray =>
    isBuffer ? Buffer.from(buffer, byteOffset, length) : new type(buffer, byteOffset, length / elementBytes);
  return {
    code,
    name,
    elementBytes,
    prototype: type.prototype,
    allocate: (length) =>
      isBuffer || length >= UNZEROED_LENGTH ? view(Buffer.allocUnsafeSlow(length * elementBytes)) : new type(length),
    view,
  };
}

const BY_CODE = NAMES.map(describeKind);
const BY_PROTOTYPE = new Map(BY_CODE.flatMap((kind) => (kind ? [[kind.prototype, kind] as const] : [])));

export function kindOfCode(code: number): ArrayKind | undefined {
  return BY_CODE[code];
}

/** Undefined for anything but a built-in typed array: a subclass would not arrive as itself. */
export function kindOf(value: object): ArrayKind | undefined {
  return BY_PROTOTYPE.get(Object.getPrototypeOf(value) as object);
}
