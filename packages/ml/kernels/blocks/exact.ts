// Sums of products in twice the working precision. A number is a high part and a low part, which holds what rounding
// took from it. Dekker's splitting stands in for a fused multiply-add.
import { ROWS } from './block';

function upperHalf(x: v128): v128 {
  const scaled = f64x2.mul(x, f64x2.splat(134217729));
  return f64x2.sub(scaled, f64x2.sub(scaled, x));
}

function productError(a: v128, b: v128, product: v128): v128 {
  const a1 = inline.always(upperHalf(a));
  const b1 = inline.always(upperHalf(b));
  const a2 = f64x2.sub(a, a1);
  const b2 = f64x2.sub(b, b1);
  const most = f64x2.add(f64x2.sub(f64x2.mul(a1, b1), product), f64x2.mul(a1, b2));
  return f64x2.add(f64x2.add(most, f64x2.mul(a2, b1)), f64x2.mul(a2, b2));
}

function sumError(a: v128, b: v128, sum: v128): v128 {
  const share = f64x2.sub(sum, a);
  return f64x2.add(f64x2.sub(a, f64x2.sub(sum, share)), f64x2.sub(b, share));
}

/** Takes each row's product with `weights` from its entry in `highs`, and writes the low parts to `lows`. */
export function subtractExactly(block: usize, stride: usize, weights: usize, highs: usize, lows: usize): void {
  for (let i: usize = 0; i < ROWS * 8; i += 8, block += stride) {
    let high = v128.load64_zero(highs + i);
    let low = f64x2.splat(0);
    for (let j: usize = 0; j < stride; j += 16) {
      const x = v128.load(block + j);
      const w = f64x2.neg(v128.load(weights + j));
      const product = f64x2.mul(x, w);
      const sum = f64x2.add(high, product);
      const error = f64x2.add(inline.always(productError(x, w, product)), inline.always(sumError(high, product, sum)));
      low = f64x2.add(low, error);
      high = sum;
    }
    const other = v128.shuffle<f64>(high, high, 1, 0);
    const both = f64x2.add(high, other);
    const rest = f64x2.add(
      f64x2.add(low, v128.shuffle<f64>(low, low, 1, 0)),
      inline.always(sumError(high, other, both)),
    );
    const rounded = f64x2.add(both, rest);
    store<f64>(highs + i, f64x2.extract_lane(rounded, 0));
    store<f64>(lows + i, f64x2.extract_lane(inline.always(sumError(both, rest, rounded)), 0));
  }
}

/** Adds each row, times its factor in `highs` and `lows`, to the sums. */
export function accumulateExactly(
  block: usize,
  stride: usize,
  highs: usize,
  lows: usize,
  highSums: usize,
  lowSums: usize,
): void {
  for (let j: usize = 0; j < stride; j += 16) {
    let high = v128.load(highSums + j);
    let low = v128.load(lowSums + j);
    for (let i: usize = 0, at = block + j; i < ROWS * 8; i += 8, at += stride) {
      const x = v128.load(at);
      const factor = v128.load64_splat(highs + i);
      const product = f64x2.mul(x, factor);
      const sum = f64x2.add(high, product);
      const lost = f64x2.add(
        inline.always(productError(x, factor, product)),
        f64x2.mul(x, v128.load64_splat(lows + i)),
      );
      low = f64x2.add(low, f64x2.add(lost, inline.always(sumError(high, product, sum))));
      high = sum;
    }
    v128.store(highSums + j, high);
    v128.store(lowSums + j, low);
  }
}

/** What is left of a column's squared length is rounding if it is under this share. */
const LOST: f64 = 1e-28;

/**
 * Turns row `a` of a symmetric matrix into that of its Cholesky factor, in place, once the rows above are done. The
 * lower triangle is packed, row after row. A column that the earlier ones determine becomes zeros.
 */
export function choleskyRow(highs: usize, lows: usize, a: usize): void {
  const own = a * (a + 1) * 4;
  for (let b: usize = 0; b <= a; b++) {
    const other = b * (b + 1) * 4;
    const at = own + b * 8;
    const entry = load<f64>(highs + at);
    let high = v128.load64_zero(highs + at);
    let low = v128.load64_zero(lows + at);
    for (let j: usize = 0; j < b * 8; j += 16) {
      // The last of an odd number of columns has no partner.
      const used = j + 8 < b * 8 ? i64x2.splat(-1) : i64x2(-1, 0);
      const x = v128.and(used, f64x2.neg(v128.load(highs + own + j)));
      const y = v128.and(used, v128.load(highs + other + j));
      const product = f64x2.mul(x, y);
      const sum = f64x2.add(high, product);
      const cross = f64x2.sub(f64x2.mul(x, v128.load(lows + other + j)), f64x2.mul(y, v128.load(lows + own + j)));
      const error = f64x2.add(inline.always(productError(x, y, product)), inline.always(sumError(high, product, sum)));
      low = f64x2.add(low, f64x2.add(error, cross));
      high = sum;
    }
    const partner = v128.shuffle<f64>(high, high, 1, 0);
    const both = f64x2.add(high, partner);
    const rest = f64x2.add(f64x2.add(low, v128.shuffle<f64>(low, low, 1, 0)), sumError(high, partner, both));
    const left = f64x2.add(both, rest);
    const leftLow = f64x2.extract_lane(sumError(both, rest, left), 0);
    const leftHigh = f64x2.extract_lane(left, 0);

    // A quotient or a root in working precision, and one step of Newton's method for its low part.
    const pivot = b < a ? load<f64>(highs + other + b * 8) : leftHigh > LOST * entry ? sqrt<f64>(leftHigh) : 0;
    let value: f64 = 0;
    let correction: f64 = 0;
    if (pivot > 0) {
      value = b < a ? leftHigh / pivot : pivot;
      const back = value * pivot;
      const lost = f64x2.extract_lane(productError(f64x2.splat(value), f64x2.splat(pivot), f64x2.splat(back)), 0);
      const miss = leftHigh - back - lost + leftLow;
      correction = b < a ? (miss - value * load<f64>(lows + other + b * 8)) / pivot : miss / (2 * pivot);
    }
    store<f64>(highs + at, value);
    store<f64>(lows + at, correction);
  }
}
