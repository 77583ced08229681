const BACKOFF_UNIT_MS = 100;
const BACKOFF_CAP_MS = 10_000;

/** 0, 1, 1, 2, 3, 5… units, up to the cap. */
export function fibonacciBackoffMs(retries: number, unitMs = BACKOFF_UNIT_MS, capMs = BACKOFF_CAP_MS): number {
  let [delay, following] = [0, unitMs];
  for (let i = 0; i < retries && delay < capMs; i++) [delay, following] = [following, delay + following];
  return Math.min(delay, capMs);
}
