import { ROWS } from './block';

/** The totals of two vectors, as one. */
function totals(a: v128, b: v128): v128 {
  return f64x2.add(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
}

/** Fills the block with `rows` rows less `origin`, and the rest of it with zeros. */
export function center(block: usize, stride: usize, x: usize, rows: usize, dims: usize, origin: usize): void {
  const bytes = dims * 8;
  memory.fill(block + rows * stride, 0, (ROWS - rows) * stride);
  for (const stop = block + rows * stride; block < stop; block += stride, x += bytes) {
    let j: usize = 0;
    for (; j + 32 <= bytes; j += 32) {
      v128.store(block + j, f64x2.sub(v128.load(x + j), v128.load(origin + j)));
      v128.store(block + j, f64x2.sub(v128.load(x + j, 16), v128.load(origin + j, 16)), 16);
    }
    for (; j < bytes; j += 8) store<f64>(block + j, load<f64>(x + j) - load<f64>(origin + j));
    store<f64>(block + stride - 8, 0);
    store<f64>(block + bytes, 1);
  }
}

export function square(block: usize, stride: usize): void {
  for (const stop = block + ROWS * stride; block < stop; block += 16) {
    const x = v128.load(block);
    v128.store(block, f64x2.mul(x, x));
  }
}

/** Each row's product with `weights`. */
export function score(block: usize, stride: usize, weights: usize, scores: usize): void {
  for (const stop = scores + ROWS * 8; scores < stop; scores += 32, block += 4 * stride) {
    const row1 = block + stride;
    const row2 = row1 + stride;
    const row3 = row2 + stride;
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    for (let j: usize = 0; j < stride; j += 16) {
      const w = v128.load(weights + j);
      s0 = f64x2.add(s0, f64x2.mul(w, v128.load(block + j)));
      s1 = f64x2.add(s1, f64x2.mul(w, v128.load(row1 + j)));
      s2 = f64x2.add(s2, f64x2.mul(w, v128.load(row2 + j)));
      s3 = f64x2.add(s3, f64x2.mul(w, v128.load(row3 + j)));
    }
    v128.store(scores, inline.always(totals(s0, s1)));
    v128.store(scores, inline.always(totals(s2, s3)), 16);
  }
}

/** Adds each row, times its factor, to `sums`. */
export function accumulate(block: usize, stride: usize, factors: usize, sums: usize): void {
  for (const stop = factors + ROWS * 8; factors < stop; factors += 32, block += 4 * stride) {
    const row1 = block + stride;
    const row2 = row1 + stride;
    const row3 = row2 + stride;
    const f0 = v128.load64_splat(factors);
    const f1 = v128.load64_splat(factors, 8);
    const f2 = v128.load64_splat(factors, 16);
    const f3 = v128.load64_splat(factors, 24);
    for (let j: usize = 0; j < stride; j += 16) {
      const front = f64x2.add(f64x2.mul(f0, v128.load(block + j)), f64x2.mul(f1, v128.load(row1 + j)));
      const back = f64x2.add(f64x2.mul(f2, v128.load(row2 + j)), f64x2.mul(f3, v128.load(row3 + j)));
      v128.store(sums + j, f64x2.add(v128.load(sums + j), f64x2.add(front, back)));
    }
  }
}
