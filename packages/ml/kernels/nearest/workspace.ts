// The centres of the current pass, and where everything derived from them lies.

// Rows that go through all three passes of `assign` together, while they are in the cache.
export const BATCH_ROWS: usize = 256;
// Rows screened together: two vectors of four. Centres go four at a time, which makes eight running sums in registers.
export const TILE_ROWS: usize = 8;
export const TILE_BYTES: usize = 32;
export const BEST: usize = 32;
export const SECOND: usize = 64;
export const BOUND: usize = 96;

export let dims: usize = 0;
export let count: usize = 0;
// float64 [count][dims]
export let centers: usize = 0;
// float64 [dims]: the mean centre. The screen measures from here, so that a large offset costs it no precision.
export let origin: usize = 0;
// float32 [count / 4][1 + dims][4]: half the squared norms of four centres, then their coordinates.
export let panel: usize = 0;
// float32 [dims + 1][TILE_ROWS]
export let tile: usize = 0;
// int32 [TILE_ROWS]: the screen's choice, or -1. The two lowest scores and the new bound follow, as float32.
export let verdicts: usize = 0;
// int32 [BATCH_ROWS + TILE_ROWS]: the rows that their bounds did not settle.
export let pending: usize = 0;
// Covers underflow. It is infinite where float32 cannot be trusted at all.
export let leastMargin: f32 = 0;

function align(bytes: usize): usize {
  return (bytes + 63) & ~63;
}

/** `work` must hold 2048 + (dims + 1) * (4 * count + 52) bytes. */
export function prepare(centersAt: usize, centerCount: usize, dimensions: usize, work: usize): void {
  centers = centersAt;
  count = centerCount;
  dims = dimensions;
  verdicts = work;
  pending = verdicts + 128;
  origin = pending + align((BATCH_ROWS + TILE_ROWS) * 4);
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
