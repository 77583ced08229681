// AssemblyScript. Finds the nearest centre of each row, and adds the row to that centre's sum.
//
// The answer is defined by `distance`, in float64, with ties going to the first centre. A float32 screen settles most
// rows faster, but only where it can prove the same answer, so it never shows in the bits.

// Rows screened together: two vectors of four. Centres go four at a time, which makes eight running sums in registers.
const TILE_ROWS: usize = 8;
const TILE_BYTES: usize = 32;
const BEST: usize = 32;
const SECOND: usize = 64;

let dims: usize = 0;
let count: usize = 0;
// float64 [count][dims]
let centers: usize = 0;
// float64 [dims]: the mean centre. The screen measures from here, so that a large offset costs it no precision.
let origin: usize = 0;
// float32 [count / 4][1 + dims][4]: half the squared norms of four centres, then their coordinates.
let panel: usize = 0;
// float32 [dims + 1][TILE_ROWS]
let tile: usize = 0;
// int32 [TILE_ROWS]: the screen's choice, or -1. The two lowest scores follow, at BEST and SECOND.
let verdicts: usize = 0;
// Covers underflow. It is infinite where float32 cannot be trusted at all.
let leastMargin: f32 = 0;

function align(bytes: usize): usize {
  return (bytes + 63) & ~63;
}

/** `work` must hold 256 + (dims + 1) * (4 * count + 52) bytes. */
export function prepare(centersAt: usize, centerCount: usize, dimensions: usize, work: usize): void {
  centers = centersAt;
  count = centerCount;
  dims = dimensions;
  verdicts = work;
  origin = verdicts + 128;
  tile = origin + align(dims * 8);
  panel = tile + align((dims + 1) * TILE_BYTES);
  leastMargin = dims > 65536 ? f32.POSITIVE_INFINITY : 1e-30;

  for (let j: usize = 0; j < dims; j++) {
    let total: f64 = 0;
    for (let c: usize = 0; c < count; c++) total += load<f64>(centers + (c * dims + j) * 8);
    store<f64>(origin + j * 8, total / f64(count));
  }
  for (let c: usize = 0; c < ((count + 3) & ~3); c++) {
    const lane = panel + (c >> 2) * (dims + 1) * 16 + (c & 3) * 4;
    let norm: f64 = 0;
    for (let j: usize = 0; j < dims; j++) {
      const value = c < count ? load<f64>(centers + (c * dims + j) * 8) - load<f64>(origin + j * 8) : 0;
      store<f32>(lane + j * 16, f32(value), 16);
      norm += value * value;
    }
    if (!(norm < 1e30)) leastMargin = f32.POSITIVE_INFINITY;
    store<f32>(lane, c < count ? f32(norm / 2) : f32.POSITIVE_INFINITY);
  }
}

/** Writes each row's label (int32) and squared distance, adds to `sums` and `sizes`, and returns the distances' sum. */
export function assign(points: usize, rows: usize, labels: usize, distances: usize, sums: usize, sizes: usize): f64 {
  const stride = dims * 8;
  const paired = stride & ~15;
  let inertia: f64 = 0;
  for (let first: usize = 0; first < rows; first += TILE_ROWS) {
    const height = min(TILE_ROWS, rows - first);
    if (height === TILE_ROWS) screen(points + first * stride);
    for (let r: usize = 0; r < height; r++) {
      const row = points + (first + r) * stride;
      let label = height === TILE_ROWS ? load<i32>(verdicts + r * 4) : -1;
      if (label < 0) label = search(row);

      // The same arithmetic as `distance`, in one pass with the sum.
      const center = centers + usize(label) * stride;
      const sum = sums + usize(label) * stride;
      let squares = f64x2.splat(0);
      for (let at: usize = 0; at < paired; at += 16) {
        const x = v128.load(row + at);
        const gap = f64x2.sub(x, v128.load(center + at));
        squares = f64x2.add(squares, f64x2.mul(gap, gap));
        v128.store(sum + at, f64x2.add(v128.load(sum + at), x));
      }
      let squared = f64x2.extract_lane(squares, 0) + f64x2.extract_lane(squares, 1);
      if (paired < stride) {
        const x = load<f64>(row + paired);
        const gap = x - load<f64>(center + paired);
        squared += gap * gap;
        store<f64>(sum + paired, load<f64>(sum + paired) + x);
      }
      store<f64>(sizes + usize(label) * 8, load<f64>(sizes + usize(label) * 8) + 1);
      store<i32>(labels + (first + r) * 4, label);
      store<f64>(distances + (first + r) * 8, squared);
      inertia += squared;
    }
  }
  return inertia;
}

function distance(row: usize, center: usize): f64 {
  const paired = (dims * 8) & ~15;
  let squares = f64x2.splat(0);
  for (let at: usize = 0; at < paired; at += 16) {
    const gap = f64x2.sub(v128.load(row + at), v128.load(center + at));
    squares = f64x2.add(squares, f64x2.mul(gap, gap));
  }
  const gap = dims & 1 ? load<f64>(row + paired) - load<f64>(center + paired) : 0;
  return f64x2.extract_lane(squares, 0) + f64x2.extract_lane(squares, 1) + gap * gap;
}

function search(row: usize): i32 {
  let label = 0;
  let least = f64.POSITIVE_INFINITY;
  for (let c: usize = 0; c < count; c++) {
    const squared = distance(row, centers + c * dims * 8);
    if (squared < least) {
      least = squared;
      label = i32(c);
    }
  }
  return label;
}

function narrow(at: usize, from: v128): v128 {
  return f32x4.demote_f64x2_zero(f64x2.sub(v128.load(at), from));
}

/** Copies four rows into one half of the tile, a row to a lane, and returns their squared norms. */
function transpose(row: usize, half: usize): v128 {
  const stride = dims * 8;
  const from = origin;
  let norms = f32x4.splat(0);
  // With an odd `dims` the last step reads one number past each row, into a slot of the tile that is never used.
  for (let at: usize = 0; at < stride; at += 16) {
    const shift = v128.load(from + at);
    const upper = v128.shuffle<f32>(
      inline.always(narrow(row + at, shift)),
      inline.always(narrow(row + stride + at, shift)),
      0,
      4,
      1,
      5,
    );
    const lower = v128.shuffle<f32>(
      inline.always(narrow(row + 2 * stride + at, shift)),
      inline.always(narrow(row + 3 * stride + at, shift)),
      0,
      4,
      1,
      5,
    );
    const even = v128.shuffle<f64>(upper, lower, 0, 2);
    const odd = v128.shuffle<f64>(upper, lower, 1, 3);
    v128.store(half + at * 4, even);
    v128.store(half + at * 4, odd, TILE_BYTES);
    norms = f32x4.add(norms, f32x4.mul(even, even));
    if (at + 8 < stride) norms = f32x4.add(norms, f32x4.mul(odd, odd));
  }
  return norms;
}

/** Scores a tile of rows x against every centre c as |c|²/2 - x·c, which ranks centres as distance does. */
function screen(row: usize): void {
  const start = tile;
  const end = start + dims * TILE_BYTES;
  const normsA = transpose(row, start);
  const normsB = transpose(row + dims * 32, start + 16);
  const none = f32x4.splat(f32.POSITIVE_INFINITY);
  for (let state = verdicts; state < verdicts + TILE_BYTES; state += 16) {
    v128.store(state, i32x4.splat(0));
    v128.store(state, none, BEST);
    v128.store(state, none, SECOND);
  }
  let at = panel;
  for (let c: usize = 0; c < count; c += 4) {
    let a0 = v128.load32_splat(at, 0);
    let a1 = v128.load32_splat(at, 4);
    let a2 = v128.load32_splat(at, 8);
    let a3 = v128.load32_splat(at, 12);
    let b0 = a0;
    let b1 = a1;
    let b2 = a2;
    let b3 = a3;
    at += 16;
    let column = start;
    do {
      const a = v128.load(column);
      const b = v128.load(column, 16);
      let value = v128.load32_splat(at, 0);
      a0 = f32x4.sub(a0, f32x4.mul(a, value));
      b0 = f32x4.sub(b0, f32x4.mul(b, value));
      value = v128.load32_splat(at, 4);
      a1 = f32x4.sub(a1, f32x4.mul(a, value));
      b1 = f32x4.sub(b1, f32x4.mul(b, value));
      value = v128.load32_splat(at, 8);
      a2 = f32x4.sub(a2, f32x4.mul(a, value));
      b2 = f32x4.sub(b2, f32x4.mul(b, value));
      value = v128.load32_splat(at, 12);
      a3 = f32x4.sub(a3, f32x4.mul(a, value));
      b3 = f32x4.sub(b3, f32x4.mul(b, value));
      at += 16;
      column += TILE_BYTES;
    } while (column < end);
    inline.always(rank(verdicts, i32(c), a0, a1, a2, a3));
    inline.always(rank(verdicts + 16, i32(c), b0, b1, b2, b3));
  }
  inline.always(judge(verdicts, normsA));
  inline.always(judge(verdicts + 16, normsB));
}

/** Folds the scores of centres `first` to `first + 3` into four rows' best and second best. */
function rank(state: usize, first: i32, s0: v128, s1: v128, s2: v128, s3: v128): void {
  const low01 = f32x4.pmin(s0, s1);
  const low23 = f32x4.pmin(s2, s3);
  const low = f32x4.pmin(low01, low23);
  const next = f32x4.pmin(f32x4.pmax(low01, low23), f32x4.pmin(f32x4.pmax(s0, s1), f32x4.pmax(s2, s3)));
  // A comparison gives -1 where it holds. Ties may go anywhere, since they fail the margin.
  const inUpperPair = f32x4.lt(low23, low01);
  const isOdd = f32x4.eq(f32x4.pmin(s1, s3), low);
  const label = i32x4.sub(i32x4.sub(i32x4.splat(first), isOdd), i32x4.add(inUpperPair, inUpperPair));
  const best = v128.load(state, BEST);
  v128.store(state, i32x4.max_s(v128.load(state), v128.and(label, f32x4.lt(low, best))));
  v128.store(state, f32x4.pmin(best, low), BEST);
  v128.store(state, f32x4.pmin(f32x4.pmin(v128.load(state, SECOND), next), f32x4.pmax(best, low)), SECOND);
}

/**
 * Withdraws the choice of each row whose two best scores are too close to call.
 *
 * With e = (dims + 4) / 2^24, a score is off by at most e (|x|²/2 + |c|²). Neither the chosen centre nor the true one is
 * further from x than D = |x|² + 2 best, so both have |c|² <= 2 |x|² + 2 D, and their two errors add up to at most
 * e (9 |x|² + 8 best). The margin is wider, to cover its own rounding. An overflow fails the comparison.
 */
function judge(state: usize, norms: v128): void {
  const best = v128.load(state, BEST);
  const scale = f32x4.add(f32x4.mul(norms, f32x4.splat(12)), f32x4.mul(best, f32x4.splat(10)));
  const margin = f32x4.add(f32x4.mul(scale, f32x4.splat(f32(dims + 8) / 16777216)), f32x4.splat(leastMargin));
  const clear = f32x4.gt(f32x4.sub(v128.load(state, SECOND), best), margin);
  v128.store(state, v128.or(v128.load(state), v128.not(clear)));
}
