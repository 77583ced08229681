import { formatNumber } from './format.js';

/** Puts values on an axis that runs from 0 to 1. */
export interface Scale {
  place: (value: number) => number;
  ticks: { at: number; label: string }[];
}

const TICKS = 5;

/** A scale from `low` to `high`, which may be equal, or as far apart as doubles go. A log scale needs them positive. */
export function scaleOf(low: number, high: number, { log = false, whole = false } = {}): Scale {
  // Halves, since the distance between two doubles may overflow.
  const warp = log ? Math.log10 : (value: number): number => value / 2;
  const span = warp(high) - warp(low);
  if (!(span > 0)) return { place: () => 0.5, ticks: [{ at: 0.5, label: formatNumber(low, 4) }] };
  const place = (value: number): number => (warp(value) - warp(low)) / span;
  const values = log && span >= 1 ? logTicks(low, high) : linearTicks(low, high, whole);
  const labels = labelsOf(values);
  return { place, ticks: values.map((value, i) => ({ at: place(value), label: labels[i]! })) };
}

function linearTicks(low: number, high: number, whole: boolean): number[] {
  const rough = Math.max(high / TICKS - low / TICKS, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power * 1.2 >= rough) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  const ticks = Array.from({ length: 2 * TICKS }, (_, i) => (first + i) * step + 0);
  const inside = [...new Set(ticks.filter((tick) => tick - high <= step * 1e-9))];
  return inside.length > 1 ? inside : [low, high];
}

function logTicks(low: number, high: number): number[] {
  const [from, to] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const stride = Math.ceil((to - from) / (TICKS + 1));
  const ticks: number[] = [];
  for (let power = from; power <= to; power += stride) {
    for (const factor of to - from > 3 ? [1] : [1, 3]) ticks.push(Number(`${factor}e${power}`));
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}

/** With as many digits as it takes to tell neighbours apart. */
function labelsOf(ticks: number[]): string[] {
  const tolerance = Math.abs((ticks[1] ?? Infinity) - ticks[0]!) / 100;
  let digits = 4;
  while (digits < 17 && ticks.some((tick) => Math.abs(Number(tick.toPrecision(digits)) - tick) > tolerance)) digits++;
  return ticks.map((tick) => formatNumber(tick, digits));
}

/** The least and the greatest of the numbers, if there are any. */
export function extentOf(values: readonly unknown[]): [number, number] | undefined {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (typeof value === 'number') [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low <= high ? [low, high] : undefined;
}
