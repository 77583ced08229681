// A panel holds `count` columns of ROWS numbers, one column after another.
import { ROWS } from './block';

const BYTES: usize = ROWS * 8;

function dot(a: usize, b: usize): f64 {
  let s0 = f64x2.splat(0);
  let s1 = s0;
  let s2 = s0;
  let s3 = s0;
  for (const stop = a + BYTES; a < stop; a += 64, b += 64) {
    s0 = f64x2.add(s0, f64x2.mul(v128.load(a), v128.load(b)));
    s1 = f64x2.add(s1, f64x2.mul(v128.load(a, 16), v128.load(b, 16)));
    s2 = f64x2.add(s2, f64x2.mul(v128.load(a, 32), v128.load(b, 32)));
    s3 = f64x2.add(s3, f64x2.mul(v128.load(a, 48), v128.load(b, 48)));
  }
  const sum = f64x2.add(f64x2.add(s0, s1), f64x2.add(s2, s3));
  return f64x2.extract_lane(sum, 0) + f64x2.extract_lane(sum, 1);
}

/** Adds the columns' products, with each row weighed by its factor, to the lower triangle of a square matrix. */
export function gram(panel: usize, count: usize, factors: usize, spare: usize, sums: usize): void {
  for (let a: usize = 0; a < count; a++) {
    for (let i: usize = 0; i < BYTES; i += 16) {
      v128.store(spare + i, f64x2.mul(v128.load(factors + i), v128.load(panel + a * BYTES + i)));
    }
    for (let b: usize = 0; b <= a; b++) {
      const at = sums + (a * count + b) * 8;
      store<f64>(at, load<f64>(at) + inline.always(dot(spare, panel + b * BYTES)));
    }
  }
}

/**
 * Makes the square, upper-triangular `r` the R factor of itself stacked on the panel, which it uses up. Each
 * Householder reflection involves one row of `r` and all of the panel.
 */
export function absorb(panel: usize, count: usize, r: usize): void {
  for (let a: usize = 0; a < count; a++) {
    const v = panel + a * BYTES;
    const row = r + a * count * 8;
    const below = dot(v, v);
    // What is left of a column that is used up shrinks with each reflection, and would underflow.
    if (below < 1e-290) continue;
    const top = load<f64>(row + a * 8);
    const diagonal = -copysign<f64>(sqrt<f64>(top * top + below), top);
    const head = top - diagonal;
    const scale = -1 / (diagonal * head);
    store<f64>(row + a * 8, diagonal);
    for (let b = a + 1; b < count; b++) {
      const column = panel + b * BYTES;
      const share = (head * load<f64>(row + b * 8) + inline.always(dot(v, column))) * scale;
      store<f64>(row + b * 8, load<f64>(row + b * 8) - share * head);
      const shares = f64x2.splat(share);
      for (let from = v, to = column; from < v + BYTES; from += 64, to += 64) {
        v128.store(to, f64x2.sub(v128.load(to), f64x2.mul(shares, v128.load(from))));
        v128.store(to, f64x2.sub(v128.load(to, 16), f64x2.mul(shares, v128.load(from, 16))), 16);
        v128.store(to, f64x2.sub(v128.load(to, 32), f64x2.mul(shares, v128.load(from, 32))), 32);
        v128.store(to, f64x2.sub(v128.load(to, 48), f64x2.mul(shares, v128.load(from, 48))), 48);
      }
    }
  }
}
