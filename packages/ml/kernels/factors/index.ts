// The normal equations of one user or item. They are the rows of the lower triangle, each padded to whole vectors, and
// then the right-hand side. Padding is written but never used. All numbers are float64.

// A pivot that has lost all but this share of its diagonal entry is rounding error.
const LEAST_PIVOT: f64 = 1e-12;

function rowAt(equations: usize, row: usize): usize {
  return equations + ((row >> 1) + 1) * ((row + 1) >> 1) * 16;
}

function dot(a: usize, b: usize, length: usize): f64 {
  let sums = f64x2.splat(0);
  for (const stop = a + (length & ~1) * 8; a < stop; a += 16, b += 16) {
    sums = f64x2.add(sums, f64x2.mul(v128.load(a), v128.load(b)));
  }
  return f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1) + (length & 1 ? load<f64>(a) * load<f64>(b) : 0);
}

/** Writes the equations of `count` ratings. `others` holds, as int32, the row of `factors` that each one belongs to. */
export function gather(
  equations: usize,
  rank: usize,
  factors: usize,
  others: usize,
  ratings: usize,
  count: usize,
): void {
  const stride = rank * 8;
  memory.fill(equations, 0, rowAt(0, rank) + ((stride + 8) & ~15));
  // Four ratings at a time, so that the equations are loaded and stored a quarter as often.
  for (; count >= 4; count -= 4, others += 16, ratings += 32) {
    const a = factors + load<usize>(others) * stride;
    const b = factors + load<usize>(others, 4) * stride;
    const c = factors + load<usize>(others, 8) * stride;
    const d = factors + load<usize>(others, 12) * stride;
    let at = equations;
    for (let i: usize = 0; i <= stride; i += 8) {
      const last = i === stride;
      const wa = v128.load64_splat(last ? ratings : a + i);
      const wb = v128.load64_splat(last ? ratings + 8 : b + i);
      const wc = v128.load64_splat(last ? ratings + 16 : c + i);
      const wd = v128.load64_splat(last ? ratings + 24 : d + i);
      for (let j: usize = 0, stop = last ? i : i + 8; j < stop; j += 16, at += 16) {
        const front = f64x2.add(f64x2.mul(wa, v128.load(a + j)), f64x2.mul(wb, v128.load(b + j)));
        const back = f64x2.add(f64x2.mul(wc, v128.load(c + j)), f64x2.mul(wd, v128.load(d + j)));
        v128.store(at, f64x2.add(v128.load(at), f64x2.add(front, back)));
      }
    }
  }
  for (; count > 0; count--, others += 4, ratings += 8) {
    const a = factors + load<usize>(others) * stride;
    let at = equations;
    for (let i: usize = 0; i <= stride; i += 8) {
      const weight = v128.load64_splat(i === stride ? ratings : a + i);
      for (let j: usize = 0, stop = i === stride ? i : i + 8; j < stop; j += 16, at += 16) {
        v128.store(at, f64x2.add(v128.load(at), f64x2.mul(weight, v128.load(a + j))));
      }
    }
  }
}

/**
 * Solves by Cholesky's method, in place: the solution replaces the right-hand side.
 * An unknown that the ratings leave open becomes 0, which still minimises the error.
 */
export function solve(equations: usize, rank: usize): void {
  const x = rowAt(equations, rank);
  // The diagonal holds reciprocals.
  for (let i: usize = 0; i < rank; i++) {
    const row = rowAt(equations, i);
    for (let j: usize = 0; j < i; j++) {
      const above = rowAt(equations, j);
      store<f64>(row + j * 8, (load<f64>(row + j * 8) - inline.always(dot(row, above, j))) * load<f64>(above + j * 8));
    }
    const diagonal = load<f64>(row + i * 8);
    const pivot = diagonal - dot(row, row, i);
    const reciprocal = pivot > LEAST_PIVOT * diagonal ? 1 / sqrt(pivot) : 0;
    store<f64>(row + i * 8, reciprocal);
    store<f64>(x + i * 8, (load<f64>(x + i * 8) - dot(row, x, i)) * reciprocal);
  }
  for (let i = rank; i-- > 0;) {
    const row = rowAt(equations, i);
    const value = load<f64>(x + i * 8) * load<f64>(row + i * 8);
    store<f64>(x + i * 8, value);
    for (let j: usize = 0; j < i * 8; j += 8) store<f64>(x + j, load<f64>(x + j) - value * load<f64>(row + j));
  }
}

/** The summed squared error of `count` ratings of the user or item whose factors are at `own`. */
export function squaredError(
  own: usize,
  rank: usize,
  factors: usize,
  others: usize,
  ratings: usize,
  count: usize,
): f64 {
  let total: f64 = 0;
  for (; count > 0; count--, others += 4, ratings += 8) {
    const error = load<f64>(ratings) - inline.always(dot(own, factors + load<usize>(others) * rank * 8, rank));
    total += error * error;
  }
  return total;
}
