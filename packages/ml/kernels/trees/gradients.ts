// Each loss takes a multiple of four rows. It writes two i32 a row to `pairs`, the weighted gradient and hessian times
// their scales, and returns the weighted sum of the losses.

// Adding it leaves a whole number in the low bits, with the bias of an exponent: 1.5 * 2^23 + 127.
const ROUNDER: f32 = 12583039;

function horner(x: v128, rest: v128, coefficient: f32): v128 {
  return f32x4.add(f32x4.mul(x, rest), f32x4.splat(coefficient));
}

/** For x <= 0. It stops at e^-40, short of the subnormal numbers, which are slow. */
function exp(power: v128): v128 {
  const x = f32x4.pmax(power, f32x4.splat(-40));
  const bits = horner(x, f32x4.splat(1.442695), ROUNDER);
  const twos = f32x4.sub(bits, f32x4.splat(ROUNDER));
  // The logarithm of 2 comes in two parts. The first is short enough for its product to be exact.
  const most = f32x4.sub(x, f32x4.mul(twos, f32x4.splat(0.693359375)));
  const r = f32x4.add(most, f32x4.mul(twos, f32x4.splat(2.1219444e-4)));
  const tail = horner(r, horner(r, horner(r, f32x4.splat(1.0 / 720), 1.0 / 120), 1.0 / 24), 1.0 / 6);
  return f32x4.mul(horner(r, horner(r, horner(r, tail, 0.5), 1), 1), i32x4.shl(bits, 23));
}

/** The logarithm of 1 + x, for x from 0 to 1, to within 1e-5. Only the reported loss depends on it. */
function log1p(x: v128): v128 {
  const tail = horner(x, horner(x, f32x4.splat(0.03215845), -0.13606275), 0.28947478);
  return f32x4.mul(x, horner(x, horner(x, tail, -0.49190896), 0.99949556));
}

/** For x >= 1. */
function log(x: v128): v128 {
  const one = f32x4.splat(1);
  const twos = f32x4.convert_i32x4_s(i32x4.shr_s(i32x4.sub(x, one), 23));
  const rest = f32x4.sub(v128.or(v128.and(x, i32x4.splat(0x7fffff)), one), one);
  return f32x4.add(f32x4.mul(twos, f32x4.splat(0.6931472)), log1p(rest));
}

/** Adds four floats to two doubles. */
function accumulate(sums: v128, terms: v128): v128 {
  const pairs = f32x4.add(terms, v128.shuffle<u64>(terms, terms, 1, 0));
  return f64x2.add(sums, f64x2.promote_low_f32x4(pairs));
}

function total(sums: v128): f64 {
  return f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1);
}

function round(values: v128, scale: f32): v128 {
  return i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(values, f32x4.splat(scale))));
}

function storePairs(at: usize, gradients: v128, hessians: v128): void {
  v128.store(at, v128.shuffle<u32>(gradients, hessians, 0, 4, 1, 5));
  v128.store(at, v128.shuffle<u32>(gradients, hessians, 2, 6, 3, 7), 16);
}

/** A score is the prediction less the label. The largest in size goes to `peak`, in four parts. */
export function squared(
  rows: usize,
  scores: usize,
  weights: usize,
  pairs: usize,
  gradientScale: f32,
  hessianScale: f32,
  peak: usize,
): f64 {
  let loss = f64x2.splat(0);
  let largest = f32x4.splat(0);
  for (let at: usize = 0; at < rows * 4; at += 16) {
    const weight = v128.load(weights + at);
    const error = v128.and(v128.load(scores + at), f32x4.gt(weight, f32x4.splat(0)));
    const gradient = f32x4.mul(weight, error);
    storePairs(pairs + at * 2, round(gradient, gradientScale), round(weight, hessianScale));
    loss = accumulate(loss, f32x4.mul(gradient, error));
    largest = f32x4.pmax(largest, f32x4.abs(error));
  }
  v128.store(peak, largest);
  return total(loss);
}

/** `classes` has a u16 a row. The hessian is written fourfold, so that its bound is 1. */
export function logistic(
  rows: usize,
  scores: usize,
  weights: usize,
  pairs: usize,
  gradientScale: f32,
  hessianScale: f32,
  classes: usize,
): f64 {
  const zero = f32x4.splat(0);
  const one = f32x4.splat(1);
  let loss = f64x2.splat(0);
  for (let at: usize = 0; at < rows * 4; at += 16) {
    const weight = v128.load(weights + at);
    const sign = i32x4.shl(v128.load16x4_u(classes + (at >> 1)), 31);
    const against = v128.xor(v128.load(scores + at), sign);
    const odds = exp(f32x4.neg(f32x4.abs(against)));
    const share = f32x4.div(one, f32x4.add(one, odds));
    const likelier = f32x4.mul(weight, share);
    const rarer = f32x4.mul(odds, likelier);
    const miss = v128.bitselect(likelier, rarer, f32x4.gt(against, zero));
    const bend = f32x4.mul(rarer, share);
    storePairs(pairs + at * 2, round(v128.xor(miss, sign), gradientScale), round(bend, 4 * hessianScale));
    loss = accumulate(loss, f32x4.mul(weight, f32x4.add(f32x4.pmax(against, zero), log1p(odds))));
  }
  return total(loss);
}

/** Scores and pairs come class after class. Hessians are fourfold here too. `shares` is scratch, 16 bytes a class. */
export function softmax(
  rows: usize,
  scores: usize,
  weights: usize,
  pairs: usize,
  gradientScale: f32,
  hessianScale: f32,
  classes: usize,
  count: usize,
  shares: usize,
): f64 {
  const one = f32x4.splat(1);
  let loss = f64x2.splat(0);
  for (let at: usize = 0; at < rows * 4; at += 16) {
    const weight = v128.load(weights + at);
    const truth = v128.load16x4_u(classes + (at >> 1));
    let top = v128.load(scores + at);
    for (let k: usize = 1; k < count; k++) top = f32x4.pmax(top, v128.load(scores + k * rows * 4 + at));
    let whole = f32x4.splat(0);
    let behind = f32x4.splat(0);
    for (let k: usize = 0; k < count; k++) {
      const lead = f32x4.sub(v128.load(scores + k * rows * 4 + at), top);
      const share = exp(lead);
      v128.store(shares + k * 16, share);
      whole = f32x4.add(whole, share);
      behind = f32x4.sub(behind, v128.and(lead, i32x4.eq(truth, i32x4.splat(i32(k)))));
    }
    for (let k: usize = 0; k < count; k++) {
      const share = f32x4.div(v128.load(shares + k * 16), whole);
      const gradient = f32x4.mul(weight, f32x4.sub(share, v128.and(one, i32x4.eq(truth, i32x4.splat(i32(k))))));
      const bend = f32x4.mul(weight, f32x4.mul(share, f32x4.sub(one, share)));
      storePairs(pairs + k * rows * 8 + at * 2, round(gradient, gradientScale), round(bend, 4 * hessianScale));
    }
    loss = accumulate(loss, f32x4.mul(weight, f32x4.add(behind, log(whole))));
  }
  return total(loss);
}
