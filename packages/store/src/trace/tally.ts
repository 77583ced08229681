// The sums over a whole run that the bounds and the diagnosis need, kept up span by span so that spans can be dropped.
import { PHASE_NAMES, Phase } from '#engine/spans.js';
import type { Span } from '#engine/spans.js';

export interface MapTimes {
  count: number;
  totalMs: number;
  /** The sum of their logarithms, for a mean that a rare pause does not move. */
  logMs: number;
}

export interface Sums {
  /** For each row, its time in each phase. */
  rows: number[][];
  partitions: (MapTimes | null)[];
  /** The end of the last span. */
  lastEnd: number;
  /** Over every stage (an attempt's loads, or a round's maps), its longest span. */
  longestMs: number;
  /** The time for which the run was loading, and that for which it was mapping. */
  loadingMs: number;
  mappingMs: number;
}

interface Stage {
  first: number;
  last: number;
  totalMs: number;
  longestMs: number;
}

export interface TallyState {
  sums: Sums;
  /** Stages that more spans may join. Those with keys below `settledKey` are in the sums. */
  stages: [key: number, Stage][];
  settledKey: number;
}

const ROUNDS = 2 ** 32;
const MAX_PARTITION = 2 ** 24;
/** Below the clock's resolution. */
const LEAST_MS = 1e-4;

export const stageKey = (attempt: number, round: number): number => attempt * ROUNDS + round;

export class Tally {
  readonly sums: Sums;
  private readonly stages: Map<number, Stage>;
  private settledKey: number;

  constructor(rows: number, state?: TallyState) {
    this.sums = state?.sums ?? { rows: [], partitions: [], lastEnd: 0, longestMs: 0, loadingMs: 0, mappingMs: 0 };
    this.stages = new Map(state?.stages);
    this.settledKey = state?.settledKey ?? 0;
    while (this.sums.rows.length < rows) this.sums.rows.push(PHASE_NAMES.map(() => 0));
  }

  get state(): TallyState {
    return { sums: this.sums, stages: [...this.stages], settledKey: this.settledKey };
  }

  add(row: number, attempt: number, { phase, start, duration, round, subject, count }: Span): void {
    const { sums } = this;
    sums.rows[row]![phase]! += duration;
    sums.lastEnd = Math.max(sums.lastEnd, start + duration);
    if (phase !== Phase.map && phase !== Phase.load) return;
    const eachMs = duration / Math.max(1, count);
    if (phase === Phase.map && subject >= 0 && subject < MAX_PARTITION) this.addMaps(subject, count, eachMs);

    const key = stageKey(attempt, round);
    // Counting a stage twice could push a lower bound too high. Leaving a span out cannot.
    if (key < this.settledKey) return;
    let stage = this.stages.get(key);
    if (!stage) this.stages.set(key, (stage = { first: start, last: start, totalMs: 0, longestMs: 0 }));
    stage.first = Math.min(stage.first, start);
    stage.last = Math.max(stage.last, start + duration);
    stage.totalMs += duration;
    stage.longestMs = Math.max(stage.longestMs, eachMs);
  }

  /** Adds the stages below `key` to the sums. */
  settle(key: number): void {
    for (const [at, { first, last, totalMs, longestMs }] of this.stages) {
      if (at >= key) continue;
      this.stages.delete(at);
      this.settledKey = Math.max(this.settledKey, at + 1);
      this.sums.longestMs += longestMs;
      // Short maps that start one after another are mostly waiting for their input.
      this.sums[at % ROUNDS === 0 ? 'loadingMs' : 'mappingMs'] += Math.min(last - first, totalMs);
    }
  }

  private addMaps(first: number, count: number, eachMs: number): void {
    const logMs = Math.log(Math.max(eachMs, LEAST_MS));
    for (let partition = first; partition < first + count; partition++) {
      const times = (this.sums.partitions[partition] ??= { count: 0, totalMs: 0, logMs: 0 });
      times.count++;
      times.totalMs += eachMs;
      times.logMs += logMs;
    }
  }
}
