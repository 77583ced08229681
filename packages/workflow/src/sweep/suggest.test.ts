import { expect, test } from 'vitest';
import { median } from '../../../../bench/statistics.js';
import { PROBLEMS, search } from '../../../../bench/tpe.js';
import { roomOf, suggest } from './suggest.js';

const MIXED = {
  rate: { min: 1e-6, max: 1, scale: 'log' },
  depth: { min: 1, max: 9, type: 'int' },
  kind: { values: ['a', 'b', ['c'], null] },
};

function sample(algorithm, space, count, { seed = 0, direction = 'minimize', valueAt } = {}) {
  const trials = [];
  while (trials.length < count) {
    const params = suggest({ algorithm, space, seed, objective: { metric: 'm', direction } }, trials);
    trials.push({ params, status: valueAt ? 'succeeded' : 'running', value: valueAt?.(params) ?? null });
  }
  return trials.map(({ params }) => params);
}

test('a grid takes each point once, with round numbers for steps', () => {
  const space = { rate: { min: 1e-4, max: 1e-2, scale: 'log', steps: 3 }, depth: { min: 2, max: 3, type: 'int' } };
  const points = sample('grid', space, 6).map((point) => Object.values(point).map(Number).join(' '));
  expect(points).toEqual(['0.0001 2', '0.0001 3', '0.001 2', '0.001 3', '0.01 2', '0.01 3']);
  expect(sample('grid', { x: { min: -0.1, max: 0.2, steps: 4 } }, 4).map(({ x }) => x)).toEqual([-0.1, 0, 0.1, 0.2]);
});

test('random draws are even in each scale, and follow from the seed alone', () => {
  const points = sample('random', MIXED, 3600);
  const share = (has) => points.filter(has).length / points.length;
  expect(share(({ rate }) => rate < 1e-3)).toBeCloseTo(1 / 2, 1);
  for (const end of [1, 9]) expect(Math.abs(share(({ depth }) => depth === end) - 1 / 9)).toBeLessThan(0.02);
  expect(share(({ kind }) => kind === null)).toBeCloseTo(1 / 4, 1);
  expect(sample('random', MIXED, 20, { valueAt: ({ depth }) => depth })).toEqual(points.slice(0, 20));
  expect(sample('random', MIXED, 1, { seed: 1 })[0]).not.toEqual(points[0]);
});

test.each(['minimize', 'maximize'])('TPE homes in on log, int and listed dimensions, to %s', (direction) => {
  const loss = ({ rate, depth, kind }) =>
    Math.abs(Math.log10(rate) + 4) + Math.abs(depth - 7) / 2 + (Array.isArray(kind) ? 0 : 2);
  const valueAt = (params) => (direction === 'minimize' ? loss(params) : -loss(params));
  const runs = (algorithm) => [0, 1, 2, 3, 4].map((seed) => sample(algorithm, MIXED, 50, { seed, direction, valueAt }));
  const late = (points) => median(points.flatMap((run) => run.slice(30).map(loss)));
  const tpe = runs('tpe');
  expect(late(tpe)).toBeLessThan(late(runs('random')) / 3);
  for (const { rate, depth } of tpe.flat()) {
    expect(rate >= 1e-6 && rate <= 1 && Number.isInteger(depth) && depth >= 1 && depth <= 9).toBe(true);
  }
});

test('TPE tries no point twice while there are others, running ones included', () => {
  const space = { a: { min: 1, max: 5, type: 'int' }, b: { values: ['x', 'y', 'z'] } };
  for (const valueAt of [undefined, ({ a }) => (a > 3 ? Infinity : a)]) {
    expect(new Set(sample('tpe', space, 15, { valueAt }).map((point) => JSON.stringify(point))).size).toBe(15);
  }
});

test.each(['random', 'tpe'])('%s uses up a space whose last points are rarely drawn', (algorithm) => {
  const points = sample(algorithm, { n: { min: 1, max: 120, type: 'int', scale: 'log' } }, 120, {
    valueAt: ({ n }) => n,
  });
  expect(new Set(points.map(({ n }) => n)).size).toBe(120);
});

test('points that a stored sweep has repeated take no room', () => {
  const trials = [1, 4, 1].map((x) => ({ params: { x } }));
  expect(roomOf({ space: { x: { min: 1, max: 5, type: 'int' } } }, trials)).toBe(6);
});

test.each(PROBLEMS)('TPE comes twice as near as random search to the minimum of $name', (problem) => {
  const { at, value } = problem.minimum;
  expect(problem.valueAt(at)).toBeCloseTo(value, 4);
  const gap = (algorithm) =>
    median([0, 1, 2, 3, 4, 5, 6].map((seed) => search(problem, algorithm, seed, { parallel: 3 }))) - value;
  expect(gap('tpe')).toBeLessThan(gap('random') / 2);
});
