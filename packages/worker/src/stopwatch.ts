import type { LapTimes } from '#protocol/move-messages.js';

/** Adds up an evaluator's map times, from one lap's end to the next. */
export class Stopwatch {
  private readonly mapMs = new Map<number, number>();
  private rounds = 0;
  private since?: number;

  constructor(private readonly now: () => number) {}

  startRound(): void {
    this.since ??= this.now();
    this.rounds++;
  }

  add(partition: number, ms: number): void {
    this.mapMs.set(partition, (this.mapMs.get(partition) ?? 0) + ms);
  }

  endLap(loadMsOf: (partition: number) => number): Pick<LapTimes, 'rounds' | 'elapsedMs' | 'partitions'> {
    const { rounds, since = 0 } = this;
    const partitions = [...this.mapMs].map(([index, ms]): LapTimes['partitions'][0] => [index, ms, loadMsOf(index)]);
    this.reset();
    this.since = this.now();
    return { rounds, elapsedMs: this.since - since, partitions };
  }

  /** The next lap starts with the next round. */
  reset(): void {
    this.mapMs.clear();
    this.rounds = 0;
    this.since = undefined;
  }
}
