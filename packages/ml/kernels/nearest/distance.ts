import { centers, count, dims } from './workspace';

/** Squared. `stride` is the bytes in a row. */
export function distance(x: usize, c: usize, stride: usize): f64 {
  let squares = f64x2.splat(0);
  for (const stop = x + (stride & ~63); x < stop; x += 64, c += 64) {
    const g0 = f64x2.sub(v128.load(x), v128.load(c));
    const g1 = f64x2.sub(v128.load(x, 16), v128.load(c, 16));
    const g2 = f64x2.sub(v128.load(x, 32), v128.load(c, 32));
    const g3 = f64x2.sub(v128.load(x, 48), v128.load(c, 48));
    const front = f64x2.add(f64x2.mul(g0, g0), f64x2.mul(g1, g1));
    squares = f64x2.add(squares, f64x2.add(front, f64x2.add(f64x2.mul(g2, g2), f64x2.mul(g3, g3))));
  }
  for (const stop = x + (stride & 48); x < stop; x += 16, c += 16) {
    const gap = f64x2.sub(v128.load(x), v128.load(c));
    squares = f64x2.add(squares, f64x2.mul(gap, gap));
  }
  const gap = stride & 8 ? load<f64>(x) - load<f64>(c) : 0;
  return f64x2.extract_lane(squares, 0) + f64x2.extract_lane(squares, 1) + gap * gap;
}

export function search(row: usize): i32 {
  let label = 0;
  let least = f64.POSITIVE_INFINITY;
  for (let c: usize = 0; c < count; c++) {
    const squared = inline.always(distance(row, centers + c * dims * 8, dims * 8));
    if (squared < least) {
      least = squared;
      label = i32(c);
    }
  }
  return label;
}
