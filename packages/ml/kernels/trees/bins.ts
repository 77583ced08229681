// Few enough that their doubles stay in the cache while each feature's edges take their turn.
const BLOCK_ROWS: usize = 64;

function narrow(at: usize, x: f64, step: usize): usize {
  return at + usize(load<f64>(at + step * 8 - 8) < x) * step * 8;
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
        let at = narrow(narrow(narrow(narrow(own, x, 128), x, 64), x, 32), x, 16);
        at = narrow(narrow(narrow(narrow(at, x, 8), x, 4), x, 2), x, 1);
        store<u8>(cells + cell, ((at - own) >> 3) + usize(x == x));
      }
    }
  }
}
