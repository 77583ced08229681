import { productError } from '#cells';

/** Every power of ten that a double holds exactly. */
const POWERS = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
const DOUBT = 1e-9;

/**
 * The double nearest to the digits of `head` and then `tail`, of which the last `decimals` follow the point: the very
 * one that `Number` gives. It is NaN where that cannot be proved. `head` has at most 15 digits.
 */
export function exactDecimal(head: number, tail: number, tailDigits: number, decimals: number): number {
  if (decimals >= POWERS.length || tailDigits > 4) return NaN;
  const divisor = POWERS[decimals]!;
  // Both operands are exact, so the one rounding is the right one.
  if (tailDigits === 0) return head / divisor;

  const scale = POWERS[tailDigits]!;
  const high = head * scale;
  const low = productError(head, scale) + tail;
  const quotient = high / divisor;
  const correction = (high - quotient * divisor - productError(quotient, divisor) + low) / divisor;
  // The correction is off by far less than DOUBT, which matters only halfway between two doubles.
  const value = quotient + correction * (1 + DOUBT);
  return value === quotient + correction * (1 - DOUBT) ? value : NaN;
}
