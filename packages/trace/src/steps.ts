import { PHASE_NAMES } from '#engine/spans.js';
import type { Span } from '#engine/spans.js';

export const PHASES = PHASE_NAMES.length;
/** Rows times steps, which is what the size of an archive comes to. */
const MAX_CELLS = 40_000;

/** Each row's time in each phase, by time step from 0. The step doubles as the run grows, so their number is bounded. */
export class Steps {
  readonly rows: Float64Array[];
  readonly stepMs: number;
  /** How many steps there are. */
  readonly length: number;

  /** Covers the time up to `end`, and takes in what `earlier` holds. */
  constructor(rows: number, end: number, earlier?: { stepMs: number; length: number; steps: Float32Array }) {
    const most = Math.min(512, Math.max(8, Math.floor(MAX_CELLS / rows)));
    this.stepMs = earlier?.stepMs ?? 1;
    while (end >= most * this.stepMs) this.stepMs *= 2;
    this.length = Math.floor(end / this.stepMs) + 1;
    this.rows = Array.from({ length: rows }, () => new Float64Array(this.length * PHASES));
    if (!earlier) return;
    const { steps, length } = earlier;
    for (let cell = 0; cell * PHASES < steps.length; cell++) {
      const row = this.rows[Math.floor(cell / length)]!;
      const at = Math.floor(((cell % length) * earlier.stepMs) / this.stepMs) * PHASES;
      for (let phase = 0; phase < PHASES; phase++) row[at + phase]! += steps[cell * PHASES + phase]!;
    }
  }

  add(row: number, { phase, start, duration }: Span): void {
    spread(this.rows[row]!, phase, start / this.stepMs, (start + duration) / this.stepMs, this.stepMs);
  }

  flatten(): Float32Array {
    const flat = new Float32Array(this.rows.length * this.length * PHASES);
    this.rows.forEach((row, i) => flat.set(row, i * row.length));
    return flat;
  }
}

/** Adds `weight` to a phase's cell in every step from `from` to `to`, which count steps. Part of a step gets its part. */
export function spread(cells: Float64Array, phase: number, from: number, to: number, weight: number): void {
  const end = Math.min(to, cells.length / PHASES);
  for (let step = Math.max(0, Math.floor(from)); step < end; step++) {
    cells[step * PHASES + phase]! += weight * (Math.min(end, step + 1) - Math.max(from, step));
  }
}
