// Below it a series is exact, where adding 1 would lose digits.
const SMALL: f64 = 1e-3;
// Adding it leaves a whole number in the low bits, with the bias of an exponent: 1.5 * 2^52 + 1023.
const ROUNDER: f64 = 6755399441056767;

function horner(x: v128, rest: v128, coefficient: f64): v128 {
  return f64x2.add(f64x2.mul(x, rest), f64x2.splat(coefficient));
}

/** For -600 <= x <= 0: a power of two, times a Taylor series in what is left of x. */
function exp(x: v128): v128 {
  const bits = horner(x, f64x2.splat(1.4426950408889634), ROUNDER);
  const power = f64x2.sub(bits, f64x2.splat(ROUNDER));
  // The logarithm of 2 comes in two parts. The first is short enough for its product to be exact.
  const most = f64x2.sub(x, f64x2.mul(power, f64x2.splat(0.6931471803691238)));
  const r = f64x2.sub(most, f64x2.mul(power, f64x2.splat(1.9082149292705877e-10)));
  const s = f64x2.mul(r, r);
  let even = horner(s, f64x2.splat(1.0 / 479001600), 1.0 / 3628800);
  let odd = horner(s, f64x2.splat(1.0 / 6227020800), 1.0 / 39916800);
  even = horner(s, horner(s, horner(s, even, 1.0 / 40320), 1.0 / 720), 1.0 / 24);
  odd = horner(s, horner(s, horner(s, odd, 1.0 / 362880), 1.0 / 5040), 1.0 / 120);
  const tail = f64x2.add(horner(s, even, 0.5), f64x2.mul(r, horner(s, odd, 1.0 / 6)));
  const series = f64x2.add(f64x2.add(f64x2.mul(s, tail), r), f64x2.splat(1));
  return f64x2.mul(series, i64x2.shl(bits, 52));
}

function total(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

/**
 * Turns an even number of scores into the log-loss's derivatives, and writes the second derivatives to `bends`. A sign
 * is 1 for the second class, -1 for the first, and 0 for a row to skip. `sums` gets five numbers: a part of the loss,
 * a product whose logarithm is the rest, the sum of the bends, the rows not skipped, and those classified right.
 */
export function sigmoid(count: usize, scores: usize, signs: usize, bends: usize, sums: usize): void {
  const zero = f64x2.splat(0);
  const one = f64x2.splat(1);
  let loss = zero;
  let product = one;
  let curvature = zero;
  let known = zero;
  let correct = zero;
  for (let i: usize = 0; i < count * 8; i += 16) {
    const score = v128.load(scores + i);
    const sign = v128.load(signs + i);
    const used = f64x2.abs(sign);
    const margin = f64x2.mul(sign, score);
    const odds = f64x2.mul(used, exp(f64x2.pmax(f64x2.neg(f64x2.abs(margin)), f64x2.splat(-600))));
    const likelier = f64x2.div(one, f64x2.add(one, odds));
    const rarer = f64x2.mul(odds, likelier);

    const small = f64x2.lt(odds, f64x2.splat(SMALL));
    const terms = horner(odds, horner(odds, horner(odds, f64x2.splat(0.2), -0.25), 1.0 / 3), -0.5);
    const series = v128.and(small, f64x2.mul(odds, horner(odds, terms, 1)));
    loss = f64x2.add(loss, f64x2.sub(series, f64x2.pmin(margin, zero)));
    product = f64x2.mul(product, f64x2.add(one, v128.andnot(odds, small)));

    const bend = f64x2.mul(rarer, likelier);
    v128.store(bends + i, bend);
    v128.store(scores + i, f64x2.mul(f64x2.neg(sign), v128.bitselect(likelier, rarer, f64x2.lt(margin, zero))));
    curvature = f64x2.add(curvature, bend);
    known = f64x2.add(known, used);
    correct = f64x2.add(correct, v128.andnot(used, v128.xor(f64x2.gt(score, zero), f64x2.gt(sign, zero))));
  }
  store<f64>(sums, total(loss));
  store<f64>(sums, f64x2.extract_lane(product, 0) * f64x2.extract_lane(product, 1), 8);
  store<f64>(sums, total(curvature), 16);
  store<f64>(sums, total(known), 24);
  store<f64>(sums, total(correct), 32);
}
