// The global of this name is a getter, which adds a third to the cost of a reading.
import { performance } from 'node:perf_hooks';

/** The host's clock when `performance.now()` was 0. A pause between two readings adds to it, so the least is taken. */
const ORIGIN_MS = Math.min(
  ...Array.from({ length: 5 }, () => -performance.now() + Number(process.hrtime.bigint()) / 1e6),
);

/** The host's monotonic clock, in milliseconds. Unlike `performance.now()`, it is the same in all its processes. */
export function hostClock(): number {
  return ORIGIN_MS + performance.now();
}
