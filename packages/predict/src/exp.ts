const LOG2_E = 1.4426950408889634;
/** ln 2 in two parts. The first has so few bits that its multiples are exact. */
const LN2_HIGH = 0.6931471803691238;
const LN2_LOW = 1.9082149292705877e-10;
/** Below this the answer rounds to 0. */
const LEAST = -746;
/** Above this it rounds to 1 + x. */
const TINY = -1 / (1 << 28);
/** Powers of two are kept times this, so that even the smallest answers are rounded only once. */
const HEADROOM = 1 << 30;
const POWERS = new Float64Array(1080);
for (let k = 0, power = HEADROOM; k < POWERS.length; k++, power /= 2) POWERS[k] = power;

/**
 * e to the power of x, for x up to 0. The last bit of `Math.exp` differs between Node and Chromium, and that of plain
 * arithmetic never does. The method and the coefficients are those of fdlibm, which Node uses.
 */
export function exp(x: number): number {
  if (x < LEAST) return 0;
  if (!(x < TINY)) return 1 + x;
  const halvings = Math.floor(0.5 - x * LOG2_E);
  const high = x + halvings * LN2_HIGH;
  const low = -halvings * LN2_LOW;
  const rest = high - low;
  const s = rest * rest;
  const tail = 6.613756321437934e-5 + s * (-1.6533902205465252e-6 + s * 4.1381367970572385e-8);
  const c = rest - s * (0.16666666666666602 + s * (-0.0027777777777015593 + s * tail));
  return ((1 - (low - (rest * c) / (2 - c) - high)) * POWERS[halvings]!) / HEADROOM;
}
