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

/** A stage's first start, last end, total time and longest span. As objects, stages would cost more than all the rest. */
const STAGE_FIELDS = 4;

export interface SpanSumsState {
  sums: Sums;
  /** Stages that more spans may join. Those with keys below `settledKey` are in the sums. */
  stages: [key: number, fields: number[]][];
  settledKey: number;
}

const ROUNDS = 2 ** 32;
const MAX_PARTITION = 2 ** 24;
/** Below the clock's resolution. */
const LEAST_MS = 1e-4;

export const stageKey = (attempt: number, round: number): number => attempt * ROUNDS + round;

export class SpanSums {
  readonly sums: Sums;
  /** Where each stage's fields begin. */
  private stages = new Map<number, number>();
  private readonly fields: number[] = [];
  private settledKey: number;

  constructor(rows: number, state?: SpanSumsState) {
    this.sums = state?.sums ?? { rows: [], partitions: [], lastEnd: 0, longestMs: 0, loadingMs: 0, mappingMs: 0 };
    for (const [key, fields] of state?.stages ?? []) this.stages.set(key, this.fields.push(...fields) - STAGE_FIELDS);
    this.settledKey = state?.settledKey ?? 0;
    while (this.sums.rows.length < rows) this.sums.rows.push(PHASE_NAMES.map(() => 0));
  }

  get state(): SpanSumsState {
    const { sums, fields, settledKey } = this;
    return {
      sums,
      settledKey,
      stages: [...this.stages].map(([key, at]) => [key, fields.slice(at, at + STAGE_FIELDS)]),
    };
  }

  add(row: number, attempt: number, { phase, start, duration, round, subject, count }: Span): void {
    const { sums, fields } = this;
    sums.rows[row]![phase]! += duration;
    sums.lastEnd = Math.max(sums.lastEnd, start + duration);
    if (phase !== Phase.map && phase !== Phase.load) return;
    const eachMs = duration / Math.max(1, count);
    if (phase === Phase.map && subject >= 0 && subject < MAX_PARTITION) this.addMaps(subject, count, eachMs);

    const key = stageKey(attempt, round);
    // Counting a stage twice could push a lower bound too high. Leaving a span out cannot.
    if (key < this.settledKey) return;
    let at = this.stages.get(key);
    if (at === undefined) this.stages.set(key, (at = fields.push(start, start, 0, 0) - STAGE_FIELDS));
    fields[at] = Math.min(fields[at]!, start);
    fields[at + 1] = Math.max(fields[at + 1]!, start + duration);
    fields[at + 2]! += duration;
    fields[at + 3] = Math.max(fields[at + 3]!, eachMs);
  }

  /** Adds the stages below `limit` to the sums. */
  settle(limit: number): void {
    const { sums, fields } = this;
    const later = new Map<number, number>();
    this.stages.forEach((at, key) => {
      if (key >= limit) return void later.set(key, at);
      this.settledKey = Math.max(this.settledKey, key + 1);
      sums.longestMs += fields[at + 3]!;
      // Short maps that start one after another are mostly waiting for their input.
      const ms = Math.min(fields[at + 1]! - fields[at]!, fields[at + 2]!);
      if (key % ROUNDS === 0) sums.loadingMs += ms;
      else sums.mappingMs += ms;
    });
    this.stages = later;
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
