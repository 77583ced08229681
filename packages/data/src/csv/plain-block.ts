import { exactDecimal } from '../exact-decimal.js';
import { parseNumber } from '../numbers.js';
import type { Layout } from './layout.js';
import type { Block } from './records.js';

const LF = 10;
const CR = 13;
const QUOTE = 34;
const MINUS = 45;
const ZERO = 48;

/**
 * The short cut for a block with no quote and no fault: numbers come straight from the bytes, with no string made. It
 * writes them from `values[from]` on and returns the number of rows, or undefined to leave the block to the parser.
 */
export function readPlainBlock(
  { bytes, records }: Block,
  layout: Layout,
  values: Float64Array,
  from: number,
): number | undefined {
  if (bytes.includes(QUOTE) || /[\d.-]/.test(layout.separator) || layout.separator === layout.format.decimal)
    return undefined;
  const slots = new Int32Array(layout.width).fill(-1);
  layout.indexes.forEach((index, slot) => (slots[index] = slot));
  let rows = 0;
  for (const { start, blank } of records) {
    if (blank) continue;
    if (!readPlainRow(bytes, start, layout, slots, values, from + rows * layout.indexes.length)) return undefined;
    rows++;
  }
  return rows;
}

function readPlainRow(
  bytes: Buffer,
  start: number,
  layout: Layout,
  slots: Int32Array,
  values: Float64Array,
  to: number,
): boolean {
  const { length } = bytes;
  const separator = layout.separator.charCodeAt(0);
  const mark = layout.format.decimal.charCodeAt(0);
  let at = start;
  for (let cell = 0; cell < slots.length; cell++) {
    const slot = slots[cell]!;
    const first = at;
    let value = NaN;
    if (slot >= 0) {
      const negative = at < length && bytes[at] === MINUS;
      if (negative) at++;
      const digitsAt = at;
      let markAt = -1;
      let head = 0;
      let tail = 0;
      let tailDigits = 0;
      for (; at < length; at++) {
        const digit = bytes[at]! - ZERO;
        if (digit < 0 || digit > 9) {
          if (digit !== mark - ZERO || markAt >= 0) break;
          markAt = at;
        } else if (head < 1e14) {
          head = head * 10 + digit;
        } else {
          tail = tail * 10 + digit;
          tailDigits++;
        }
      }
      if (at - digitsAt > (markAt < 0 ? 0 : 1))
        value = exactDecimal(head, tail, tailDigits, markAt < 0 ? 0 : at - markAt - 1);
      if (negative) value = -value;
    }
    for (; at < length && bytes[at] !== separator && bytes[at] !== LF && bytes[at] !== CR; at++) value = NaN;
    if (slot >= 0) {
      if (Number.isNaN(value)) value = parseNumber(bytes.toString('utf8', first, at), layout.format);
      if (Number.isNaN(value)) return false;
      values[to + slot] = value;
    }
    const hasMore = at < length && bytes[at] === separator;
    if (hasMore !== cell < slots.length - 1) return false;
    at++;
  }
  return true;
}
