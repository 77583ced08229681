// How busy rows are over a range of time, from their spans and, further back, from their steps.
import { endOf } from './model.js';
import type { Row, Trace } from './model.js';
import { PHASES, spread } from './steps.js';

export interface Range {
  from: number;
  to: number;
}

/** The index of a row's first span that ends after `time`. */
export function spanAfter({ spans }: Row, time: number): number {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (endOf(spans[middle]!) > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Cuts a range into `count` equal steps. The time that `rows` spent in a phase in one is at `step * PHASES + phase`. */
export function aggregate(trace: Trace, rows: Row[], { from, to }: Range, count: number): Float64Array {
  const cells = new Float64Array(count * PHASES);
  const width = (to - from) / count;
  if (!(width > 0)) return cells;
  const add = (phase: number, start: number, end: number, share: number): void =>
    spread(cells, phase, (start - from) / width, (end - from) / width, share * width);
  for (const row of rows) {
    const { steps, spans, detailFrom } = row;
    const { stepMs } = trace;
    for (let step = Math.max(0, Math.floor(from / stepMs)); step * stepMs < Math.min(to, detailFrom); step++) {
      const start = Math.max(step * stepMs, row.from);
      const end = Math.min((step + 1) * stepMs, detailFrom);
      if (end <= start) continue;
      for (let phase = 0; phase < PHASES; phase++) {
        const ms = steps[step * PHASES + phase];
        if (ms) add(phase, start, end, ms / (end - start));
      }
    }
    for (let i = spanAfter(row, from); i < spans.length && spans[i]!.start < to; i++) {
      add(spans[i]!.phase, spans[i]!.start, endOf(spans[i]!), 1);
    }
  }
  return cells;
}

/** The time within a range for which `rows` were there and have reported, added up. */
export function knownMs(rows: Row[], { from, to }: Range): number {
  return rows.reduce((ms, row) => ms + Math.max(0, Math.min(to, row.through) - Math.max(from, row.from)), 0);
}

/** 1 − busy time / the range. Undefined when nothing is known of the rows within it. */
export function idleness(trace: Trace, rows: Row[], range: Range): number | undefined {
  const known = knownMs(rows, range);
  return known > 0 ? Math.max(0, 1 - sum(aggregate(trace, rows, range, 1)) / known) : undefined;
}

export function byHost(rows: Row[]): Map<string, Row[]> {
  const hosts = new Map<string, Row[]>();
  for (const row of rows) if (!hosts.get(row.host)?.push(row)) hosts.set(row.host, [row]);
  return hosts;
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}
