import { isUtf8 } from 'node:buffer';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { CompressionCodec, SchemaElement, SchemaTree } from 'hyparquet';
import { compressors as portable } from 'hyparquet-compressors';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import type { readPage } from 'hyparquet/src/column.js';

export type Decoder = Parameters<typeof readPage>[2];

export class NotUtf8 extends Error {}

const compressors = {
  ...portable,
  GZIP: (input: Uint8Array) => gunzipSync(input),
  BROTLI: (input: Uint8Array) => brotliDecompressSync(input),
};

const seconds = (perSecond: bigint) => (ticks: bigint) =>
  Number(ticks / perSecond) + Number(ticks % perSecond) / Number(perSecond);

/** A `Date` has whole milliseconds, so a finer time becomes ISO text. */
const moment = (perMs: bigint) => (ticks: bigint) => {
  const rest = ((ticks % perMs) + perMs) % perMs;
  const date = new Date(Number((ticks - rest) / perMs));
  return rest === 0n ? date : date.toISOString().replace('Z', `${String(perMs + rest).slice(1)}Z`);
};

const AS_CELLS = {
  ...DEFAULT_PARSERS,
  timestampFromMicroseconds: moment(1000n),
  timestampFromNanoseconds: moment(1_000_000n),
  dateFromDays: (days: number) => new Date(days * 86_400_000).toISOString().split('T')[0]!,
  stringFromBytes(bytes: Uint8Array) {
    if (!isUtf8(bytes)) throw new NotUtf8();
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  },
};

/** Dates and timestamps become seconds since 1970. */
const AS_NUMBERS = {
  ...AS_CELLS,
  timestampFromMilliseconds: seconds(1000n),
  timestampFromMicroseconds: seconds(1_000_000n),
  timestampFromNanoseconds: seconds(1_000_000_000n),
  dateFromDays: (days: number) => days * 86_400,
};

export function typeOf({ element, children }: SchemaTree): string {
  const { type, repetition_type: repetition } = element;
  const annotation = element.logical_type?.type ?? element.converted_type ?? '';
  if (children.length > 0 || repetition === 'REPEATED') return 'nested';
  if (type === 'INT96' || /^(DATE|TIMESTAMP)/.test(annotation)) return 'times';
  if (annotation.startsWith('TIME')) return 'times of day';
  if (annotation === 'NULL') return 'empty';
  return type?.endsWith('BYTE_ARRAY') && annotation !== 'DECIMAL' && annotation !== 'FLOAT16' ? 'text' : 'numbers';
}

/** A decimal that is not `packed` as a double is left as it is stored, for `exactCell`. */
export function decoderOf(schemaPath: SchemaTree[], codec: CompressionCodec, packed: boolean): Decoder {
  const { element, path } = schemaPath.at(-1)!;
  const isRaw = !packed && element.converted_type === 'DECIMAL';
  return {
    pathInSchema: path,
    type: element.type!,
    element: isRaw ? { ...element, converted_type: undefined, logical_type: undefined } : element,
    schemaPath,
    codec,
    compressors,
    parsers: packed ? AS_NUMBERS : AS_CELLS,
    utf8: !isRaw,
  };
}

/** An integer beyond 2⁵³ stays a bigint, and a decimal that a double would round becomes text. */
export function exactCell(value: unknown, { converted_type: type, scale = 0 }: SchemaElement): unknown {
  const isDecimal = type === 'DECIMAL';
  if (!isDecimal && typeof value !== 'bigint') return value;
  const whole =
    value instanceof Uint8Array
      ? BigInt.asIntN(8 * value.length, BigInt(`0x0${Buffer.from(value).toString('hex')}`))
      : BigInt(value as bigint);
  const [number, decimals] = [Number(whole), isDecimal ? scale : 0];
  if (decimals === 0) return Number.isSafeInteger(number) ? number : whole;
  const digits = String(whole < 0n ? -whole : whole).padStart(decimals + 1, '0');
  const text = `${whole < 0n ? '-' : ''}${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`.replace(/\.?0+$/, '');
  return text.replace(/\D/g, '').length > 15 ? text : Number(text);
}
