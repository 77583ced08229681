// Few enough that their doubles stay in the cache while each feature's edges take their turn.
const BLOCK_ROWS: usize = 64;

/** An integer in the order of the doubles, since integers compare without a branch. Adding 0 turns -0 into 0. */
function keyOf(x: f64): i64 {
  const bits = reinterpret<i64>(x + 0);
  return bits ^ ((bits >> 63) >>> 1);
}

/** Turns edges into what `binRows` takes, in place. */
export function keyEdges(edges: usize, count: usize): void {
  for (let at = edges; at < edges + count * 8; at += 8) store<i64>(at, keyOf(load<f64>(at)));
}

function narrow(at: usize, key: i64, step: usize): usize {
  return select<usize>(at + step * 8, at, load<i64>(at + step * 8 - 8) < key);
}

/**
 * Writes a byte for each of the row-major `values`: 0 for NaN, else 1 plus the count of edges below it. Each feature
 * has 256 rising edges, the unused ones infinite.
 */
export function binRows(values: usize, rows: usize, features: usize, edges: usize, cells: usize): void {
  for (let first: usize = 0; first < rows; first += BLOCK_ROWS) {
    const end = min(rows, first + BLOCK_ROWS) * features;
    for (let feature: usize = 0; feature < features; feature++) {
      const own = edges + feature * 2048;
      for (let cell = first * features + feature; cell < end; cell += features) {
        const x = load<f64>(values + cell * 8);
        const key = keyOf(x);
        let at = narrow(narrow(narrow(narrow(own, key, 128), key, 64), key, 32), key, 16);
        at = narrow(narrow(narrow(narrow(at, key, 8), key, 4), key, 2), key, 1);
        store<u8>(cells + cell, select<usize>(0, ((at - own) >> 3) + 1, isNaN(x)));
      }
    }
  }
}
