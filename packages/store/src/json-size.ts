import { isTypedArray } from '#api/values.js';

/** JSON is read back as one string, and V8's longest has 536 million bytes. */
const MAX_BYTES = 530_000_000;
const MAX_ELEMENTS = 10_000_000;
/** The longest number, and its comma. */
const NUMBER_BYTES = 26;

/** At most how large a value's JSON is. It gives up once it has counted more than `limitBytes`. */
export function measureJson(value: unknown, limitBytes = MAX_BYTES): { elements: number; bytes: number } {
  const size = { elements: 0, bytes: 0 };
  const addText = (text: string): void => {
    size.bytes += text.length > limitBytes ? text.length : Buffer.byteLength(text) + escapeBytes(text) + 3;
  };
  const add = (item: unknown): void => {
    if (typeof item === 'string') {
      size.elements += item.length / 16;
      return addText(item);
    }
    const elements = isTypedArray(item) ? item.length : 1;
    size.elements += elements;
    size.bytes += elements * NUMBER_BYTES;
    if (typeof item !== 'object' || item === null || isTypedArray(item)) return;
    const isList = Symbol.iterator in item;
    for (const inner of isList ? (item as Iterable<unknown>) : Object.keys(item)) {
      if (size.bytes > limitBytes) return;
      if (!isList) addText(inner as string);
      add(isList ? inner : Reflect.get(item, inner as string));
    }
  };
  add(value);
  return size;
}

/** What JSON's escapes add. A surrogate is taken to be a lone one, unless its text is well-formed. */
function escapeBytes(text: string): number {
  const whole = (text as string & { isWellFormed(): boolean }).isWellFormed();
  // oxlint-disable-next-line no-control-regex
  if (whole && !/[\0-\x1f"\\]/.test(text)) return 0;
  let bytes = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code === 0x22 || code === 0x5c || code === 0x09 || code === 0x0a || code === 0x0d) bytes += 1;
    else if (code < 0x20 || (!whole && code >> 11 === 0x1b)) bytes += 5;
  }
  return bytes;
}

/** Whether a value is small enough to be written as JSON. */
export function fitsInJson(value: unknown): boolean {
  const { elements, bytes } = measureJson(value);
  return elements <= MAX_ELEMENTS && bytes <= MAX_BYTES;
}
