import { powerAbove } from './census.js';
import type { Census, Units } from './census.js';
import type { Settings } from './params.js';

// A row's gradient must fit in an i32. Its hessian must leave room for a count: see kernels/trees/histogram.ts.
const MAX_GRADIENT = 0x4000_0000;
const MAX_HESSIAN = 0x100_0000;
/** The share of a class that no training row has. */
const LEAST_SHARE = 1e-9;
const LEAST_PEAK = 1e-18;

/** What is decided before the first tree. Scores and weights are floats of 32 bits, in units that suit the data. */
export interface Setup {
  /** The model's scores before its first tree. With `init`, what is added to that model's: zeros. */
  readonly base: number[];
  readonly scoreUnit: number;
  readonly weightUnit: number;
  /** What the rows of each class weigh, beside their own weights. */
  readonly classWeights: number[] | undefined;
  /** Whole numbers stand for weights, and for hessians, at this scale. */
  readonly weightScale: number;
}

export interface Scales extends Setup {
  /** The largest whole number that stands for a gradient. */
  readonly gradientLimit: number;
  /** What 1 in a histogram's hessians stands for. */
  readonly hessianUnit: number;
  /** Of all training rows. */
  readonly weight: number;
}

export function chooseScales(census: Census, units: Units, totals: Float64Array, params: Settings): Scales {
  const { classes, low, high } = census;
  const weightScale = Math.min(MAX_HESSIAN, units.scale);
  const gradientLimit = Math.min(MAX_GRADIENT, units.scale);
  const total = classes ? totals.reduce((sum, part) => sum + part) : totals[0]!;
  const shared = { weightScale, gradientLimit, weight: (total / units.scale) * units.weight };
  if (!classes) {
    const mean = params.init ? 0 : units.center + (totals[1]! / total) * units.span;
    const scoreUnit = powerAbove(Math.max(high - mean, mean - low));
    const hessianUnit = units.weight / weightScale;
    return { ...shared, base: [mean], scoreUnit, weightUnit: units.weight, classWeights: undefined, hessianUnit };
  }
  const present = totals.filter((part) => part > 0).length;
  const classWeights = params.classWeight && Array.from(totals, (part) => (part > 0 ? total / (present * part) : 0));
  const weightUnit = units.weight * powerAbove(Math.max(...(classWeights ?? [1])));
  const logs = Array.from(totals, (part, k) =>
    Math.log(Math.max(LEAST_SHARE, ((classWeights?.[k] ?? 1) * part) / total)),
  );
  const base = classes.length === 2 ? [logs[1]! - logs[0]!] : logs;
  // Kernels write hessians fourfold. All classes' trees move at once, for which Friedman's factor makes up.
  const factor = classes.length === 2 ? 1 : classes.length / (classes.length - 1);
  const hessianUnit = (factor * weightUnit) / (4 * weightScale);
  return { ...shared, base: params.init ? base.fill(0) : base, scoreUnit: 1, weightUnit, classWeights, hessianUnit };
}

/** The scale for gradients that are at most `peak` in size, before their weights. */
export function gradientScaleOf({ gradientLimit }: Scales, peak: number): number {
  return gradientLimit / powerAbove(Math.max(LEAST_PEAK, peak));
}
