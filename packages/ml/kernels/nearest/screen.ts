import { BEST, BOUND, SECOND, TILE_BYTES, count, dims, leastMargin, origin, panel, tile, verdicts } from './workspace';

function narrow(at: usize, from: v128): v128 {
  return f32x4.demote_f64x2_zero(f64x2.sub(v128.load(at), from));
}

/** Copies the four rows listed at `list` into one half of the tile, a row to a lane, and returns their squared norms. */
function transpose(points: usize, list: usize, half: usize): v128 {
  const stride = dims * 8;
  const from = origin;
  const r0 = points + load<usize>(list) * stride;
  const r1 = points + load<usize>(list, 4) * stride;
  const r2 = points + load<usize>(list, 8) * stride;
  const r3 = points + load<usize>(list, 12) * stride;
  let norms = f32x4.splat(0);
  // With an odd `dims` the last step reads one number past each row, into a slot of the tile that is never used.
  for (let at: usize = 0; at < stride; at += 16) {
    const shift = v128.load(from + at);
    const upper = v128.shuffle<f32>(narrow(r0 + at, shift), narrow(r1 + at, shift), 0, 4, 1, 5);
    const lower = v128.shuffle<f32>(narrow(r2 + at, shift), narrow(r3 + at, shift), 0, 4, 1, 5);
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
export function screen(points: usize, list: usize): void {
  const start = tile;
  const end = start + dims * TILE_BYTES;
  const normsA = transpose(points, list, start);
  const normsB = transpose(points, list + 16, start + 16);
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
 * Likewise, every other centre's squared distance is at least (|x|² (1 - 6 e) + 2 second) / (1 + 4 e).
 */
function judge(state: usize, norms: v128): void {
  const best = v128.load(state, BEST);
  const second = v128.load(state, SECOND);
  const error = f32(dims + 8) / 16777216;
  const least = f32x4.splat(leastMargin);
  const scale = f32x4.add(f32x4.mul(norms, f32x4.splat(12)), f32x4.mul(best, f32x4.splat(10)));
  const clear = f32x4.gt(f32x4.sub(second, best), f32x4.add(f32x4.mul(scale, f32x4.splat(error)), least));
  v128.store(state, v128.or(v128.load(state), v128.not(clear)));

  const shrink = f32x4.splat(1 - 8 * error);
  const squared = f32x4.sub(f32x4.mul(f32x4.add(f32x4.mul(norms, shrink), f32x4.add(second, second)), shrink), least);
  v128.store(state, v128.and(f32x4.sqrt(f32x4.pmax(f32x4.splat(0), squared)), clear), BOUND);
}
