import { exactDecimal } from './exact-decimal.js';

const PLUS = 43;
const MINUS = 45;
const ZERO = 48;
const LOWER_E = 101;
/** So many digits add up within 32 bits. */
const SHORT_DIGITS = 9;

/** As `readNumber`, and twice as fast, but it writes NaN for over `SHORT_DIGITS` digits and stops at an exponent. */
export function readShortNumber(
  bytes: Uint8Array,
  start: number,
  end: number,
  mark: number,
  values: Float64Array,
  to: number,
): number {
  // The sign is arithmetic, since the processor could not foresee a branch on it.
  const negative = start < end ? +(bytes[start] === MINUS) : 0;
  let at = start + negative;
  let markAt = -1;
  let digits = 0;
  for (; at < end; at++) {
    const digit = bytes[at]! - ZERO;
    if (digit >>> 0 < 10) digits = (Math.imul(digits, 10) + digit) | 0;
    else if (digit === mark - ZERO && markAt < 0) markAt = at;
    else break;
  }
  const count = at - start - negative - (markAt < 0 ? 0 : 1);
  const value = count > 0 && count <= SHORT_DIGITS ? exactDecimal(digits, 0, 0, markAt < 0 ? 0 : at - markAt - 1) : NaN;
  values[to] = value * (1 - 2 * negative);
  return at;
}

/**
 * Reads the number at `bytes[start]` into `values[to]` with no string made, and returns where it stopped. It writes
 * NaN for anything that it cannot prove equal to what `Number` gives.
 */
export function readNumber(
  bytes: Uint8Array,
  start: number,
  end: number,
  mark: number,
  values: Float64Array,
  to: number,
): number {
  const negative = start < end && bytes[start] === MINUS;
  const digitsAt = negative ? start + 1 : start;
  let at = digitsAt;
  let markAt = -1;
  let head = 0;
  let tail = 0;
  let tailDigits = 0;
  for (; at < end; at++) {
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
  let decimals = markAt < 0 ? 0 : at - markAt - 1;
  const hasDigits = at - digitsAt > (markAt < 0 ? 0 : 1);
  // An exponent as C and Python print it: a sign and two digits.
  if (at + 3 < end && (bytes[at]! | 32) === LOWER_E) {
    const sign = bytes[at + 1];
    const tens = bytes[at + 2]! - ZERO;
    const ones = bytes[at + 3]! - ZERO;
    if ((sign === MINUS || sign === PLUS) && tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9) {
      decimals += (sign === MINUS ? 1 : -1) * (tens * 10 + ones);
      at += 4;
    }
  }
  const value = hasDigits && decimals >= 0 ? exactDecimal(head, tail, tailDigits, decimals) : NaN;
  values[to] = negative ? -value : value;
  return at;
}
