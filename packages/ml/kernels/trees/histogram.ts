// A bin is two i64: the sum of gradients, and the count of rows above 44 bits that sum the hessians. One vector addition
// serves all three. A hessian is at most 2^24, so a histogram must be drained before it has 2^20 rows.
const COUNT_SHIFT: i64 = 44;
const BATCH_ROWS: usize = 1024;
// A staged row is its term and 32 cells.
const STAGED_BYTES: usize = 48;

function termOf(pairs: usize, row: usize): v128 {
  return v128.or(v128.load32x2_s(pairs + row * 8), i64x2(0, 1 << COUNT_SHIFT));
}

function add(bin: usize, term: v128): void {
  v128.store(bin, i64x2.add(v128.load(bin), term));
}

/** Four features, whose cells start at `offset` in each staged row. */
function addFour(stage: usize, end: usize, offset: usize, bins: usize, starts: usize): void {
  const a = bins + load<usize>(starts) * 16;
  const b = bins + load<usize>(starts, 4) * 16;
  const c = bins + load<usize>(starts, 8) * 16;
  const d = bins + load<usize>(starts, 12) * 16;
  // The next row's cells are read ahead of this row's stores, so that they never wait for them.
  for (let at = stage, cells = load<usize>(at + offset); at < end; at += STAGED_BYTES) {
    const ahead = load<usize>(at + offset, STAGED_BYTES);
    const term = v128.load(at);
    add(a + ((cells << 4) & 0xff0), term);
    add(b + ((cells >> 4) & 0xff0), term);
    add(c + ((cells >> 12) & 0xff0), term);
    add(d + ((cells >> 20) & 0xff0), term);
    cells = ahead;
  }
}

/**
 * Adds the listed rows to `bins`, where each feature's begin at its `starts`. WebAssembly cannot prefetch, so a batch of rows is
 * first copied to `stage`, 32 features at a time, by a loop so short that many of its cache misses overlap. Then four
 * features take their turn, whose bins fit in the first-level cache.
 */
export function addDense(
  list: usize,
  count: usize,
  pairs: usize,
  bins: usize,
  stage: usize,
  cells: usize,
  features: usize,
  starts: usize,
): void {
  for (let done: usize = 0; done < count; done += BATCH_ROWS) {
    const rows = list + done * 4;
    const end = stage + min(BATCH_ROWS, count - done) * STAGED_BYTES;
    for (let strip: usize = 0; strip < features; strip += 32) {
      for (let at = stage, next = rows; at < end; at += STAGED_BYTES, next += 4) {
        const row = load<usize>(next);
        const own = cells + strip + row * features;
        v128.store(at, termOf(pairs, row));
        v128.store(at, v128.load(own), 16);
        v128.store(at, v128.load(own, 16), 32);
      }
      const width = min<usize>(32, features - strip);
      let j: usize = 0;
      for (; j + 4 <= width; j += 4) addFour(stage, end, 16 + j, bins, starts + (strip + j) * 4);
      for (; j < width; j++) {
        const own = bins + load<usize>(starts + (strip + j) * 4) * 16;
        for (let at = stage; at < end; at += STAGED_BYTES) add(own + usize(load<u8>(at + j, 16)) * 16, v128.load(at));
      }
    }
  }
}

/** Adds the entries of the listed rows to `bins`, and each row once to the bin `total`. */
export function addSparse(
  list: usize,
  count: usize,
  pairs: usize,
  bins: usize,
  total: usize,
  entries: usize,
  offsets: usize,
): void {
  for (let i: usize = 0; i < count; i++) {
    const row = load<usize>(list + i * 4);
    const term = termOf(pairs, row);
    const end = entries + load<u32>(offsets + row * 4, 4) * 4;
    for (let at = entries + load<u32>(offsets + row * 4) * 4; at < end; at += 4) add(bins + load<u32>(at) * 16, term);
    add(total, term);
  }
}

/** Gives each feature's bin of zero what its other bins lack of `total`, and clears that. */
export function fillZeros(bins: usize, total: usize, starts: usize, zeros: usize, features: usize): void {
  for (let feature: usize = 0; feature < features; feature++) {
    const first = bins + load<u32>(starts + feature * 4) * 16;
    const end = bins + load<u32>(starts + feature * 4, 4) * 16;
    let rest = v128.load(total);
    for (let at = first; at < end; at += 16) rest = i64x2.sub(rest, v128.load(at));
    add(first + usize(load<u8>(zeros + feature)) * 16, rest);
  }
  v128.store(total, i64x2.splat(0));
}

/** Adds `count` bins to `sums`, as three doubles each, and clears them. */
export function drain(bins: usize, count: usize, sums: usize): void {
  for (const end = bins + count * 16; bins < end; bins += 16, sums += 24) {
    const packed = load<i64>(bins, 8);
    store<f64>(sums, load<f64>(sums) + f64(load<i64>(bins)));
    store<f64>(sums, load<f64>(sums, 8) + f64(packed & ((1 << COUNT_SHIFT) - 1)), 8);
    store<f64>(sums, load<f64>(sums, 16) + f64(packed >>> COUNT_SHIFT), 16);
    v128.store(bins, i64x2.splat(0));
  }
}
