// The search alone, on two functions with known minima: no job runs.
import { suggest } from '#workflow/sweep/suggest.js';
import { median } from './statistics.js';
import { markdownTable } from './table.js';

const SEEDS = 20;
const TRIALS = 100;

function branin({ x, y }) {
  const valley = y - (5.1 * x * x) / (4 * Math.PI * Math.PI) + (5 * x) / Math.PI - 6;
  return valley * valley + 10 * (1 - 1 / (8 * Math.PI)) * Math.cos(x) + 10;
}

const WELLS = [
  { depth: 1, steepness: [10, 3, 17, 3.5, 1.7, 8], centre: [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886] },
  { depth: 1.2, steepness: [0.05, 10, 17, 0.1, 8, 14], centre: [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991] },
  { depth: 3, steepness: [3, 3.5, 1.7, 10, 17, 8], centre: [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.665] },
  { depth: 3.2, steepness: [17, 8, 0.05, 10, 0.1, 14], centre: [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381] },
];

function hartmann6(point) {
  const pull = ({ steepness, centre }) => centre.reduce((sum, at, i) => sum + steepness[i] * (point[i] - at) ** 2, 0);
  return -WELLS.reduce((sum, well) => sum + well.depth * Math.exp(-pull(well)), 0);
}

export const PROBLEMS = [
  {
    name: 'Branin',
    valueAt: branin,
    space: { x: { min: -5, max: 10 }, y: { min: 0, max: 15 } },
    minimum: { at: { x: Math.PI, y: 2.275 }, value: 0.397887 },
  },
  {
    name: 'Hartmann-6',
    valueAt: hartmann6,
    space: Object.fromEntries([0, 1, 2, 3, 4, 5].map((i) => [i, { min: 0, max: 1 }])),
    minimum: { at: [0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573], value: -3.32237 },
  },
];

/** The best value of one search. With `parallel` trials at a time, each is chosen while the others are still running. */
export function search({ valueAt, space }, algorithm, seed, { trials: count = TRIALS, parallel = 1 } = {}) {
  const objective = { metric: 'value', direction: 'minimize' };
  const trials = [];
  for (let i = 0; i < count; i++) {
    const ended = trials[i - parallel];
    if (ended) Object.assign(ended, { status: 'succeeded', value: valueAt(ended.params) });
    trials.push({ params: suggest({ algorithm, space, objective, seed }, trials), status: 'running', value: null });
  }
  return Math.min(...trials.map(({ params }) => valueAt(params)));
}

export function reportTpe() {
  const rows = PROBLEMS.map((problem) => {
    const bests = (algorithm, parallel) =>
      Array.from({ length: SEEDS }, (_, seed) => search(problem, algorithm, seed, { parallel }));
    const [random, tpe, parallel] = [bests('random', 1), bests('tpe', 1), bests('tpe', 4)];
    const figures = [problem.minimum.value, ...[random, tpe, parallel].map(median)].map((it) => it.toFixed(3));
    const wins = tpe.filter((best, seed) => best < random[seed]).length;
    return [problem.name, ...figures, `${wins} of ${SEEDS}`];
  });
  const titles = ['Function', 'Minimum>', 'Random>', 'TPE>', 'TPE, 4 at a time>', 'Seeds on which TPE wins>'];
  return `The median best value over ${SEEDS} seeds, after ${TRIALS} trials:\n\n${markdownTable(titles, rows)}`;
}
