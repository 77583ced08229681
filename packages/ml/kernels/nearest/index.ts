// AssemblyScript. Finds the nearest centre of each row, and adds the row to that centre's sum.
//
// The answer is defined by `distance`, in float64, with ties going to the first centre. Two short cuts settle most rows:
// a bound kept from the last call, then a float32 screen. Each acts only where it can prove that same answer, so neither
// ever shows in the bits.

import { distance, search } from './distance';
import { screen } from './screen';
import { BATCH_ROWS, BOUND, TILE_ROWS, centers, dims, pending, verdicts } from './workspace';

export { prepare } from './workspace';

// The arrays of the current call.
let points: usize = 0;
let labels: usize = 0;
let bounds: usize = 0;
let distances: usize = 0;

/**
 * Writes each row's label (int32) and squared distance, adds to `sums` and `sizes`, and returns the distances' sum.
 *
 * It also writes `bounds` (float32): no centre but the row's own is nearer than that. If `drift` is finite, `labels` and
 * `bounds` hold the last call's, and no centre has moved further than `drift` since.
 */
export function assign(
  pointsAt: usize,
  rows: usize,
  labelsAt: usize,
  boundsAt: usize,
  distancesAt: usize,
  sums: usize,
  sizes: usize,
  drift: f64,
): f64 {
  points = pointsAt;
  labels = labelsAt;
  bounds = boundsAt;
  distances = distancesAt;
  const stride = dims * 8;
  let inertia: f64 = 0;
  for (let first: usize = 0; first < rows; first += BATCH_ROWS) {
    const end = min(first + BATCH_ROWS, rows);
    const open = isFinite(drift) ? listDoubtful(stride, first, end, drift) : listAll(first, end);
    if (open > 0) relabel(stride, open);
    inertia += accumulate(stride, first, end, sums, sizes);
  }
  return inertia;
}

function listAll(first: usize, end: usize): usize {
  for (let r = first; r < end; r++) {
    store<usize>(pending + (r - first) * 4, r);
    store<i32>(labels + r * 4, -1);
  }
  return end - first;
}

function listDoubtful(stride: usize, first: usize, end: usize, drift: f64): usize {
  let open: usize = 0;
  for (let r = first; r < end; r++) {
    const center = centers + load<usize>(labels + r * 4) * stride;
    const squared = inline.always(distance(points + r * stride, center, stride));
    // Shrunk by more than rounding to float32 can add. The test keeps the sign, as the bound may fall below 0.
    const bound = (f64(load<f32>(bounds + r * 4)) - drift) * (1 - 1.0 / 4194304);
    store<f32>(bounds + r * 4, f32(bound));
    store<f64>(distances + r * 8, squared);
    store<usize>(pending + open * 4, r);
    open += usize(!(squared + 1e-30 < bound * abs(bound)));
  }
  return open;
}

function relabel(stride: usize, open: usize): void {
  for (let i = open; i < open + TILE_ROWS; i++) store<usize>(pending + i * 4, load<usize>(pending));
  for (let i: usize = 0; i < open; i++) {
    const lane = verdicts + (i % TILE_ROWS) * 4;
    if (lane === verdicts) screen(points, pending + i * 4);
    const r = load<usize>(pending + i * 4);
    const row = points + r * stride;
    let label = load<i32>(lane);
    if (label < 0) label = search(row);
    store<f32>(bounds + r * 4, load<f32>(lane, BOUND));
    if (label === load<i32>(labels + r * 4)) continue;
    store<i32>(labels + r * 4, label);
    store<f64>(distances + r * 8, inline.always(distance(row, centers + usize(label) * stride, stride)));
  }
}

/** Always in row order, however the labels were found. */
function accumulate(stride: usize, first: usize, end: usize, sums: usize, sizes: usize): f64 {
  let inertia: f64 = 0;
  for (let r = first; r < end; r++) {
    const label = load<usize>(labels + r * 4);
    let x = points + r * stride;
    let sum = sums + label * stride;
    for (const stop = x + (stride & ~63); x < stop; x += 64, sum += 64) {
      v128.store(sum, f64x2.add(v128.load(sum), v128.load(x)));
      v128.store(sum, f64x2.add(v128.load(sum, 16), v128.load(x, 16)), 16);
      v128.store(sum, f64x2.add(v128.load(sum, 32), v128.load(x, 32)), 32);
      v128.store(sum, f64x2.add(v128.load(sum, 48), v128.load(x, 48)), 48);
    }
    for (const stop = x + (stride & 48); x < stop; x += 16, sum += 16) {
      v128.store(sum, f64x2.add(v128.load(sum), v128.load(x)));
    }
    if (stride & 8) store<f64>(sum, load<f64>(sum) + load<f64>(x));
    store<f64>(sizes + label * 8, load<f64>(sizes + label * 8) + 1);
    inertia += load<f64>(distances + r * 8);
  }
  return inertia;
}
