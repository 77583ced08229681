// Each row has a place, a u16: twice its node, plus 1 if the tree does not learn from the row. `moves` has four u32 for
// each place: the feature that decides, the address of 256 bytes that say by bin what to add to the third, and the place
// of the left child. The fourth is the mark of the rows that arrive here: their histogram, from 1, or else 0.

function advance(place: usize, move: usize, bin: usize, moves: usize, mark: usize): void {
  const next = load<usize>(move, 8) + usize(load<u8>(load<usize>(move, 4) + bin));
  store<u16>(place, next);
  store<u8>(mark, load<u8>(moves + next * 16, 12));
}

/** Moves rows one level down, and writes the mark of each. */
export function routeDense(
  rows: usize,
  places: usize,
  moves: usize,
  marks: usize,
  cells: usize,
  features: usize,
): void {
  for (const end = marks + rows; marks < end; marks++, places += 2, cells += features) {
    const move = moves + usize(load<u16>(places)) * 16;
    advance(places, move, load<u8>(cells + load<usize>(move)), moves, marks);
  }
}

/** The same for sparse rows, whose entries are rising positions in a histogram. */
export function routeSparse(
  rows: usize,
  places: usize,
  moves: usize,
  marks: usize,
  offsets: usize,
  entries: usize,
  starts: usize,
  zeros: usize,
): void {
  for (const end = marks + rows; marks < end; marks++, places += 2, offsets += 4) {
    const move = moves + usize(load<u16>(places)) * 16;
    const feature = load<usize>(move);
    const start = load<usize>(starts + feature * 4);
    const stop = load<usize>(starts + feature * 4, 4);
    const count = load<usize>(offsets, 4) - load<usize>(offsets);
    let at = entries + load<usize>(offsets) * 4;
    for (let left = count; left > 1; left -= left >> 1) {
      at += (left >> 1) * 4 * usize(load<usize>(at + (left >> 1) * 4) < stop);
    }
    const bin = load<usize>(at) - start;
    const present = i32(count > 0) & i32(bin < stop - start);
    advance(places, move, select<usize>(bin, load<u8>(zeros + feature), present), moves, marks);
  }
}

function matches(at: usize, mark: v128): u64 {
  return u64(i8x16.bitmask(i8x16.eq(v128.load(at), mark)));
}

/** Lists the rows, counted from `first`, that have the mark, and returns their count. It reads 64 marks at a time. */
export function pick(rows: usize, marks: usize, mark: i8, first: usize, list: usize): usize {
  const wanted = i8x16.splat(mark);
  let next = list;
  for (let row: usize = 0; row < rows; row += 64) {
    const at = marks + row;
    let found = matches(at, wanted) | (matches(at + 16, wanted) << 16);
    found |= (matches(at + 32, wanted) << 32) | (matches(at + 48, wanted) << 48);
    if (rows - row < 64) found &= (u64(1) << u64(rows - row)) - 1;
    // Four are written whether or not they exist, since a loop that ends after each row is mispredicted more.
    const base = first + row;
    let to = next;
    next += usize(popcnt(found)) * 4;
    do {
      store<u32>(to, base + usize(ctz(found)));
      found &= found - 1;
      store<u32>(to, base + usize(ctz(found)), 4);
      found &= found - 1;
      store<u32>(to, base + usize(ctz(found)), 8);
      found &= found - 1;
      store<u32>(to, base + usize(ctz(found)), 12);
      found &= found - 1;
      to += 16;
    } while (found);
  }
  return (next - list) >> 2;
}

/** MurmurHash3's finaliser. */
function mix(words: v128): v128 {
  const a = i32x4.mul(v128.xor(words, i32x4.shr_u(words, 16)), i32x4.splat(0x85ebca6b));
  const b = i32x4.mul(v128.xor(a, i32x4.shr_u(a, 13)), i32x4.splat(0xc2b2ae35));
  return v128.xor(b, i32x4.shr_u(b, 16));
}

/**
 * Puts a multiple of four rows at the root, and marks with 1 those that the tree learns from: they have weight, and
 * their draw, a u32 from their position and the seed, is at most `limit`.
 */
export function sample(
  rows: usize,
  weights: usize,
  places: usize,
  marks: usize,
  first: i32,
  seed: i32,
  limit: i32,
): void {
  const one = i32x4.splat(1);
  let positions = i32x4.add(i32x4.splat(first), i32x4(0, 1, 2, 3));
  for (let row: usize = 0; row < rows; row += 4) {
    let used = v128.and(f32x4.gt(v128.load(weights + row * 4), f32x4.splat(0)), one);
    if (limit !== -1) {
      used = v128.and(used, i32x4.le_u(mix(v128.xor(mix(positions), i32x4.splat(seed))), i32x4.splat(limit)));
      positions = i32x4.add(positions, i32x4.splat(4));
    }
    const short = i16x8.narrow_i32x4_u(used, used);
    v128.store64_lane(places + row * 2, v128.xor(short, i16x8.splat(1)), 0);
    v128.store32_lane(marks + row, i8x16.narrow_i16x8_u(short, short), 0);
  }
}

/** Adds each row's leaf, an f32 of `values`, to its score, and its weight to the leaf's double in `covers`. */
export function settle(
  rows: usize,
  scores: usize,
  weights: usize,
  places: usize,
  values: usize,
  covers: usize,
  weightScale: f32,
): void {
  for (let row: usize = 0; row < rows; row++) {
    const node = usize(load<u16>(places + row * 2)) >> 1;
    store<f32>(scores + row * 4, load<f32>(scores + row * 4) + load<f32>(values + node * 4));
    const weight = ceil<f32>(load<f32>(weights + row * 4) * weightScale);
    store<f64>(covers + node * 8, load<f64>(covers + node * 8) + f64(weight));
  }
}
