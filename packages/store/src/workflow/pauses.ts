/** From the last that a manager wrote to the start of the next. */
export type Pause = readonly [from: number, to: number];

/** The time between two moments for which a sweep had a manager. */
export function activeMs(from: number, to: number, pauses: readonly Pause[]): number {
  const overlap = ([start, end]: Pause): number => Math.max(0, Math.min(end, to) - Math.max(start, from));
  return pauses.reduce((ms, pause) => ms - overlap(pause), to - from);
}
