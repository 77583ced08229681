// The tree-structured Parzen estimator: it fits one density to the best trials and one to the rest, draws candidates from
// the first, and takes the one for which their ratio is highest. Kernels span all axes, so it follows how they interact.
import { pointAt } from './space.js';
import type { Axis, Point } from './space.js';

export interface Observation {
  params: Point;
  /** Lower is better. Absent for a trial that is running, failed or was stopped: those keep candidates away. */
  loss?: number;
}

/** Until this many trials have started, draws are uniform. */
const STARTUP_TRIALS = 10;
const CANDIDATES = 24;
const GOOD_FRACTION = 0.15;
const MAX_GOOD = 25;

/** Undefined if it has drawn no point that `isNew`. */
export function suggestByTpe(
  axes: readonly Axis[],
  history: readonly Observation[],
  random: () => number,
  isNew: (point: Point) => boolean,
): Point | undefined {
  const finished = history.filter(({ loss }) => loss !== undefined);
  const ranked = finished.sort((a, b) => (a.loss! < b.loss! ? -1 : Number(a.loss! > b.loss!)));
  const best = ranked.slice(0, Math.min(MAX_GOOD, Math.ceil(GOOD_FRACTION * ranked.length)));
  const learning = history.length >= STARTUP_TRIALS && best.length > 0;
  const positionsOf = (params: Point): number[] => axes.map((axis) => axis.positionOf(params[axis.name]!));
  const fit = (trials: readonly Observation[], weightOf: (rank: number) => number): Density =>
    new Density(axes, learning ? trials.map(({ params }) => positionsOf(params)) : [], weightOf, history.length);
  const good = fit(best, (rank) => (2 * (best.length - rank)) / (best.length + 1));
  const rest = history.filter((trial) => !best.includes(trial));
  const bad = fit(rest, () => 1);

  let choice: { point: Point; score: number } | undefined;
  // When the good region is used up, uniform draws look further.
  for (let i = 0; i < CANDIDATES || (!choice && i < 10 * CANDIDATES); i++) {
    const point = pointAt(axes, i < CANDIDATES ? good.draw(random) : axes.map(() => random()));
    if (!isNew(point)) continue;
    const positions = positionsOf(point);
    const score = good.logAt(positions) - bad.logAt(positions);
    if (!choice || score > choice.score) choice = { point, score };
  }
  return choice?.point;
}

interface Kernel {
  logAt(position: number): number;
  /** From a uniform draw. */
  draw(uniform: number): number;
}

const UNIFORM: Kernel = { logAt: () => 0, draw: (uniform) => uniform };

/** A mixture on the unit cube: a bump for each point, and a flat part that keeps every region possible. */
class Density {
  private readonly parts: { weight: number; kernels: Kernel[] }[];

  constructor(axes: readonly Axis[], points: number[][], weightOf: (rank: number) => number, trials: number) {
    const makers = axes.map((axis, i) => {
      if (!axis.ordered) return (centre: number) => categoryKernel(centre, axis.size, 1 / (1 + points.length));
      const width = widthOf(
        points.map((point) => point[i]!),
        axis,
        axes.length,
        trials,
      );
      return (centre: number) => logisticKernel(centre, width);
    });
    const share = 1 / (points.length + 1);
    this.parts = [
      { weight: share, kernels: axes.map(() => UNIFORM) },
      ...points.map((point, rank) => ({
        weight: share * weightOf(rank),
        kernels: makers.map((make, i) => make(point[i]!)),
      })),
    ];
  }

  logAt(positions: readonly number[]): number {
    const logs = this.parts.map(({ weight, kernels }) =>
      kernels.reduce((sum, kernel, i) => sum + kernel.logAt(positions[i]!), Math.log(weight)),
    );
    const top = logs.reduce((a, b) => Math.max(a, b));
    return top + Math.log(logs.reduce((sum, log) => sum + Math.exp(log - top), 0));
  }

  draw(random: () => number): number[] {
    let left = random();
    const { kernels } = this.parts.find(({ weight }) => (left -= weight) < 0) ?? this.parts[0]!;
    return kernels.map((kernel) => kernel.draw(random()));
  }
}

/** Scott's rule, with a floor that sinks as trials come in, so that the search does not settle too soon. */
function widthOf(positions: number[], axis: Axis, dimensions: number, trials: number): number {
  const count = positions.length;
  const mean = positions.reduce((sum, position) => sum + position, 0) / count;
  const variance = positions.reduce((sum, position) => sum + (position - mean) * (position - mean), 0) / count;
  const scott = Math.sqrt(variance) * Math.exp(-Math.log(count) / (dimensions + 4));
  return Math.max(scott, Math.min(0.25, 3 / trials), 0.5 / axis.size);
}

/** Cut to [0, 1]. It is near a Gaussian of deviation `width`, and its integral has a closed form and an inverse. */
function logisticKernel(centre: number, width: number): Kernel {
  const scale = (width * Math.sqrt(3)) / Math.PI;
  const below = (position: number): number => 1 / (1 + Math.exp((centre - position) / scale));
  const [first, mass] = [below(0), below(1) - below(0)];
  const logNorm = Math.log(scale * mass);
  return {
    logAt(position) {
      const distance = Math.abs(position - centre) / scale;
      return -distance - 2 * Math.log1p(Math.exp(-distance)) - logNorm;
    },
    draw(uniform) {
      const level = first + uniform * mass;
      return Math.min(1, Math.max(0, centre + scale * Math.log(level / (1 - level))));
    },
  };
}

/** Its own category, or with the chance `stray` any of them. */
function categoryKernel(centre: number, size: number, stray: number): Kernel {
  return {
    logAt: (position) => Math.log(stray + (position === centre ? (1 - stray) * size : 0)),
    draw: (uniform) => (uniform < stray ? uniform / stray : centre),
  };
}
