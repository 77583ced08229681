import { defined } from '#api/assert.js';
import type { LapTimes } from '#protocol/move-messages.js';

/** One or more rounds in a row, timed on every evaluator. Times are means over its rounds. */
export interface Lap {
  rounds: number;
  roundMs: number;
  /** By partition. */
  mapMs: readonly number[];
  /** By partition: how long it took to load. */
  loadMs: readonly number[];
}

/** Several laps as one. */
export function meanOf(laps: readonly Lap[]): Lap {
  const { mapMs, loadMs } = defined(laps[0], 'a lap to take the mean of');
  const rounds = laps.reduce((sum, lap) => sum + lap.rounds, 0);
  const mean = (msOf: (lap: Lap) => number): number =>
    laps.reduce((sum, lap) => sum + lap.rounds * msOf(lap), 0) / rounds;
  return {
    rounds,
    roundMs: mean((lap) => lap.roundMs),
    mapMs: mapMs.map((_, i) => mean((lap) => lap.mapMs[i]!)),
    loadMs,
  };
}

/** How long a lap lasts at least. Longer in a larger run, so that the driver's work does not grow with it as fast. */
export function lapMsOf(evaluators: number, partitions: number): number {
  return Math.max(100, 5 * evaluators, partitions / 10);
}

/** Puts laps together from the parts that evaluators send. */
export class Laps {
  private readonly parts = new Map<number, { reports: LapTimes[]; timed: number }>();

  constructor(private readonly partitions: number) {}

  /** Returns the lap that this part completes, if it does. */
  add(report: LapTimes): Lap | undefined {
    const { round, rounds } = report;
    const part = this.parts.get(round) ?? { reports: [], timed: 0 };
    this.parts.set(round, part);
    part.reports.push(report);
    part.timed += report.partitions.length;
    if (part.timed < this.partitions) return undefined;
    this.parts.delete(round);
    const mapMs = Array.from<number>({ length: this.partitions });
    const loadMs = [...mapMs];
    for (const [index, ms, load] of part.reports.flatMap(({ partitions }) => partitions)) {
      mapMs[index] = ms / rounds;
      loadMs[index] = load;
    }
    return { rounds, roundMs: Math.max(...part.reports.map(({ elapsedMs }) => elapsedMs)) / rounds, mapMs, loadMs };
  }

  clear(): void {
    this.parts.clear();
  }
}
