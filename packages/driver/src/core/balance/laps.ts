import type { LapTimes } from '#protocol/move-messages.js';
import type { Lap } from './policy.js';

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
