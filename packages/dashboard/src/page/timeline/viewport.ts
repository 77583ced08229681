// The range of time that the chart shows, within a trace that runs from 0 to `end`.
import type { Range } from '#trace/busy.js';

const LEAST_MS = 0.02;

function within(from: number, length: number, end: number): Range {
  const start = Math.max(0, Math.min(from, end - length));
  return { from: start, to: start + length };
}

const limited = (length: number, end: number): number => Math.min(end, Math.max(LEAST_MS, length));

/** The time at `anchor`, from 0 at the left to 1 at the right, stays where it is. */
export function zoom({ from, to }: Range, factor: number, anchor: number, end: number): Range {
  const length = limited((to - from) / factor, end);
  return length === end ? { from: 0, to: end } : within(from + anchor * (to - from - length), length, end);
}

export function pan({ from, to }: Range, widths: number, end: number): Range {
  return within(from + widths * (to - from), to - from, end);
}

/** With a margin on each side. */
export function frame({ from, to }: Range, end: number): Range {
  const length = limited(1.3 * (to - from), end);
  return within((from + to - length) / 2, length, end);
}

const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400];

/** The least round duration of at least `ms`. */
export function roundStep(ms: number): number {
  const seconds = ms > 1000 && CLOCK_STEPS.find((step) => step * 1000 >= ms);
  if (seconds) return seconds * 1000;
  const unit = ms > 1000 ? 86_400_000 : 1;
  const power = unit * 10 ** Math.floor(Math.log10(ms / unit));
  return [1, 2, 5, 10].find((times) => times * power >= ms)! * power;
}

/** A time in the run, with as many digits as tell it from one `stepMs` later. */
export function formatMoment(ms: number, stepMs: number): string {
  const digits = (unitMs: number): number => Math.max(0, Math.ceil(Math.log10(unitMs / stepMs) - 1e-9));
  if (ms === 0) return '0';
  if (ms < 1000) return `${ms.toFixed(digits(1))} ms`;
  const seconds = Number((ms / 1000).toFixed(digits(1000)));
  if (seconds < 120) return `${seconds.toFixed(digits(1000))} s`;
  const pad = (text: string | number): string => String(text).replace(/^\d(?!\d)/, '0$&');
  const minutes = `${pad(Math.floor(seconds / 60) % 60)}:${pad((seconds % 60).toFixed(digits(1000)))}`;
  return `${Math.floor(seconds / 3600)}:${minutes}`;
}
