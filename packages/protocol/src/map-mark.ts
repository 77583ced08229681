// A map that blocks its thread keeps the evaluator from reporting spans. So the evaluator marks the map that is under
// way in memory that it shares with its watchdog, whose beats carry the mark to the driver.

export interface MarkedMap {
  attempt: number;
  partition: number;
  round: number;
  /** By the evaluator's clock. */
  start: number;
}

const FIELDS = 4;
export const MARK_BYTES = FIELDS * Float64Array.BYTES_PER_ELEMENT;

export function setMark(mark: Float64Array, attempt: number, partition: number, round: number, start: number): void {
  mark[0] = attempt;
  mark[1] = partition;
  mark[2] = round;
  mark[3] = start;
}

/** No map is of round 0. */
export function clearMark(mark: Float64Array): void {
  mark[2] = 0;
}

export function readMark(bytes: Uint8Array | undefined): MarkedMap | undefined {
  if (bytes?.length !== MARK_BYTES) return undefined;
  const [attempt = 0, partition = 0, round = 0, start = 0] = new Float64Array(Uint8Array.from(bytes).buffer);
  return round > 0 ? { attempt, partition, round, start } : undefined;
}
