import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shortenApart } from './format.js';
import { layOut } from './pipeline/layout.js';
import { scaleOf } from './scale.js';
import { axesOf, bestOverTime } from './sweep/trial-values.js';

const labels = (...args) => scaleOf(...args).ticks.map(({ label }) => label);

test('ticks are round numbers, with the digits that tell them apart', () => {
  expect(labels(-0.1, 0.32)).toEqual(['-0.1', '0', '0.1', '0.2', '0.3']);
  expect(labels(1, 3, { whole: true })).toEqual(['1', '2', '3']);
  expect(labels(1e-5, 1, { log: true })).toEqual(['1e-5', '0.0001', '0.001', '0.01', '0.1', '1']);
  expect(labels(1000.001, 1000.003)).toContain('1,000.0015');
  expect(labels(7, 7)).toEqual(['7']);
});

test('any two doubles make a scale', () => {
  const double = fc.double({ noNaN: true, noDefaultInfinity: true });
  const property = fc.property(double, double, fc.boolean(), (a, b, log) => {
    const [low, high] = [Math.min(a, b), Math.max(a, b)];
    const { place, ticks } = scaleOf(low, high, { log: log && low > 0 });
    expect(ticks.length).toBeGreaterThan(0);
    for (const at of [place(low), place(high), ...ticks.map((tick) => tick.at)])
      expect(Math.abs(at - 0.5)).toBeLessThan(0.51);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a trial has its place on log, categorical and value axes', () => {
  const space = { rate: { min: 1e-4, max: 1, scale: 'log' }, kind: { values: [1, '1', [1], null] } };
  const trials = [
    { params: { rate: 0.01, kind: '1' }, value: 3 },
    { params: { rate: 1, kind: [1] }, value: 1 },
    { params: { rate: 1e-4, kind: null }, value: 'Infinity' },
  ];
  const axes = axesOf({ space, objective: { metric: 'loss' } }, trials);
  expect(trials.map((trial) => axes.map(({ place }) => place(trial)))).toEqual([
    [0.5, 0.375, 1],
    [1, 0.625, 0],
    [0, 0.875, undefined],
  ]);
});

test('the best value goes by when trials ended, and counts only those that succeeded', () => {
  const trials = [
    { status: 'succeeded', value: 1, endedAt: 3 },
    { status: 'succeeded', value: 2, endedAt: 1 },
    { status: 'stopped', value: 0, endedAt: 2 },
    { status: 'succeeded', value: 5, endedAt: 4 },
  ];
  expect(bestOverTime(trials, 'minimize').map(({ best }) => best)).toEqual([2, 1, 1]);
  expect(bestOverTime(trials, 'maximize').map(({ best }) => best)).toEqual([2, 2, 5]);
});

test("a graph's edges run rightwards, and nothing lies on a step", () => {
  const property = fc.property(fc.array(fc.array(fc.nat(), { maxLength: 3 }), { maxLength: 12 }), (picks) => {
    const steps = picks.map((some, i) => ({
      name: `s${i}`,
      after: i ? [...new Set(some.map((n) => `s${n % i}`))] : [],
    }));
    const { places, edges } = layOut(steps);
    expect(edges).toHaveLength(steps.flatMap(({ after }) => after).length);
    for (const { from, to, route } of edges) {
      expect([route[0], route.at(-1)]).toEqual([places.get(from), places.get(to)]);
      expect(route.map(({ column }) => column - route[0].column)).toEqual([...route.keys()]);
    }
    const all = [...places.values(), ...edges.flatMap(({ route }) => route)];
    const overlaps = (a, b) => a !== b && a.column === b.column && Math.abs(a.y - b.y) <= 0.5;
    expect([...places.values()].filter((step) => all.some((other) => overlaps(step, other)))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test.each([
  [
    ['short', 'a-long-label-by-itself'],
    ['short', 'a-long-lab…'],
  ],
  [
    ['data/train/2023.csv', 'data/train/2024.csv'],
    ['…n/2023.csv', '…n/2024.csv'],
  ],
  [
    ['features-with-a-scaled-column', 'features-with-b-scaled-column'],
    ['…h-a-scale…', '…h-b-scale…'],
  ],
  [
    ['xxxxxxxxxxxx-1', 'xxxxxxxxxxxx-2', 'yxxxxxxxxxxx-1', 'yxxxxxxxxxxx-2'],
    ['1: …xxxxxx…', '2: …xxxxxx…', '3: …xxxxxx…', '4: …xxxxxx…'],
  ],
])('labels %j stay apart when they are cut', (labels, cut) => {
  expect(shortenApart(labels, 11)).toEqual(cut);
});
