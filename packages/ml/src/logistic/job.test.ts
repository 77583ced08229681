import { describe, expect, test } from 'vitest';
import { logistic } from '#ml';
import { objective } from '../../../../test/log-loss.js';
import {
  referenceAnswer,
  referenceFile,
  relativeError,
  sequence,
  sparseOf,
  split,
  train,
} from '../../../../test/training.js';

/** Labels drawn from a planted model, on columns that `distort` then makes awkward. */
function planted(count, dims, classes, distort = (row) => row) {
  const random = sequence();
  const truth = Array.from({ length: classes }, () => Array.from({ length: dims }, () => 4 * random() - 2));
  const plain = Array.from({ length: count }, () =>
    Array.from({ length: dims }, () => (random() < 0.3 ? 0 : 2 * random() - 1)),
  );
  const labels = plain.map((row) => {
    const scores = truth.map((w) => row.reduce((sum, x, j) => sum + x * w[j], -Math.log(-Math.log(random()))));
    return scores.indexOf(Math.max(...scores));
  });
  return { rows: plain.map(distort), labels };
}

const awkward = ([a, b, c, d]) => [1e6 + a, 1e4 * b, 1e4 * b + c, d / 1000, 7, 0];

test.each([
  ['two classes', planted(500, 5, 2), 1, 12],
  ['four classes', planted(500, 4, 4), 0.1, 12],
  ['offset, unscaled, correlated and constant columns', planted(500, 4, 3, awkward), 1, 12],
  ['no penalty and a repeated column', planted(500, 3, 3, (row) => [...row, row[0], 5]), 0, 12],
  ['a sampled Hessian', planted(25_000, 4, 2, awkward), 1, 12],
  ['too many weights for a Hessian', planted(300, 200, 4, (row) => row.map((x, j) => x * (1 + (j % 7)) + j)), 5, 200],
])('reaches the minimum with %s', async (_, set, l2, maxRounds) => {
  const parts = split(set.rows, set.labels, 3);
  for (const data of [parts, parts.map(sparseOf)]) {
    const { result, losses, log } = await train(logistic, [...data, ...(data === parts ? [[]] : [])], {
      l2,
      maxRounds,
    });
    const { loss, slope } = objective(result, set, l2);
    expect(log).toBe('');
    expect(slope).toBeLessThan(1e-4);
    expect(losses.at(-1) / loss).toBeCloseTo(1, 7);
    losses.slice(1).forEach((it, i) => expect(it).toBeLessThanOrEqual(losses[i] * (1 + 1e-9)));
  }
});

const small = planted(200, 3, 3);

test('the result has the stated fields, and rows may be objects', async () => {
  const rows = small.rows.map(([a, b, c], i) => ({ a, kind: small.labels[i] > 0 ? 'no' : 'yes', b, c }));
  const { result } = await train(logistic, [rows], { label: 'kind' });
  const number = expect.any(Number);
  const shapes = { coefficients: [[number, number, number]], intercept: [number] };
  expect(result).toEqual({ rows: 200, features: ['a', 'b', 'c'], classes: ['no', 'yes'], ...shapes });
});

test('classes are sorted as numbers, though no partition has them all', async () => {
  const data = [
    { rows: [[0], [1]], labels: [10, 9] },
    { rows: [[2]], labels: [-1] },
  ];
  const { result } = await train(logistic, data, {});
  expect(result.classes).toEqual([-1, 9, 10]);
  expect(result.intercept.reduce((a, b) => a + b)).toBeCloseTo(0, 12);
});

test('held-out rows are measured, and change nothing', async () => {
  const [training, validation] = split(small.rows, small.labels, 2);
  const { result, metrics } = await train(logistic, [{ ...training, validation }], {});
  const { loss, accuracy } = objective(result, validation, 0);
  expect(metrics.at(-1).validationAccuracy).toBe(accuracy);
  expect(metrics.at(-1).validationLoss).toBeCloseTo(loss / 100, 5);
  expect(result).toEqual((await train(logistic, [training], {})).result);
});

test('starts from a saved model, matched by name, and recovers from a bad one', async () => {
  const first = await train(logistic, [small], { columns: ['a', 'b', 'c'] });
  const reversed = { ...small, rows: small.rows.map((row) => row.toReversed()) };
  const again = await train(logistic, [reversed], { columns: ['c', 'b', 'a'], init: first.result });
  expect(again.rounds).toBe(2);
  expect(again.losses[0]).toBeCloseTo(first.losses.at(-1), 7);
  const init = { ...first.result, coefficients: first.result.coefficients.map((row) => row.map((x) => -1000 * x)) };
  const far = await train(logistic, [small], { columns: ['a', 'b', 'c'], init });
  expect(relativeError(far.result.coefficients, first.result.coefficients)).toBeLessThan(1e-6);
});

test('says when it has not converged', async () => {
  const cut = await train(logistic, [small], { maxRounds: 3 });
  expect([cut.rounds, cut.log]).toEqual([3, expect.stringMatching(/--max-rounds 3 before it converged/)]);
  expect(cut.losses.at(-1)).toBeCloseTo(objective(cut.result, small, 1).loss, 9);
  const separable = await train(logistic, [{ rows: [[0], [1], [2], [3]], labels: [0, 0, 1, 1] }], { l2: 0 });
  expect(separable.log).toMatch(/set --l2 above 0/);
  expect((await train(logistic, [small], { tol: 0 })).log).toBe('');
});

test('fits a million sparse features', async () => {
  const indices = Uint32Array.from({ length: 400 }, (_, e) => (e % 2 ? 999_998 + ((e >> 1) % 2) : 2000 * e));
  const offsets = Uint32Array.from({ length: 201 }, (_, i) => 2 * i);
  const labels = Array.from({ length: 200 }, (_, i) => i % 2);
  const data = [{ featureCount: 1_000_000, offsets, indices, values: new Float64Array(400).fill(1), labels }];
  const { result, log } = await train(logistic, data, { tol: 1e-2 });
  expect(log).toBe('');
  expect(result.coefficients[0]).toHaveLength(1_000_000);
  expect(result.coefficients[0].at(-1)).toBeGreaterThan(3);
});

const two = { rows: [[1], [2]], labels: ['a', 'b'] };
const saved = { features: ['column1'], classes: ['a', 'b'], coefficients: [[1]], intercept: [0] };

test.each([
  [[{ ...two, labels: ['a', 'a'] }], {}, /every row has the label "a"/],
  [[{ ...two, labels: ['a', 1] }], {}, /mix numbers and text/],
  [[{ ...two, labels: ['a', null] }], {}, /data\[0\] lacks a usable label in row 1/],
  [[two.rows], {}, /needs a label for each of its 2 rows/],
  [[{ ...two, rows: [[1e200], [0]] }], {}, /"column1" are too large/],
  [[{ ...sparseOf(two), indices: Uint32Array.of(0, 1) }], {}, /below featureCount, in row 1/],
  [[two], { validate: 'test.csv' }, /give each partition a field `validation`/],
  [[two], { init: { ...saved, features: ['x'] } }, /the model has the features "x"/],
  [[two], { init: { ...saved, classes: [0, 1] } }, /the model has the classes 0, 1/],
  [[two], { l2: -1 }, /0 or more/],
])('refuses %j with %j', async (data, params, message) => {
  await expect(train(logistic, data, params)).rejects.toThrow(message);
});

describe('with the default settings', () => {
  const columns = ['bill_length_mm', 'bill_depth_mm', 'flipper_length_mm', 'body_mass_g'];

  test.for([
    ['libsvm/heart_scale', {}],
    ['tables/penguins.csv', { label: 'species', columns, dropMissing: true }],
  ])('agrees with scikit-learn on %s', async ([name, params], { skip }) => {
    const { rows, classes, coefficients, intercept } = referenceAnswer(name, skip);
    const { result } = await train(logistic, undefined, { file: referenceFile(name, skip), ...params });
    expect(result).toMatchObject({ rows, classes });
    expect(relativeError(result.coefficients, coefficients)).toBeLessThan(1e-5);
    expect(relativeError(result.intercept, intercept)).toBeLessThan(1e-5);
  });

  test("classifies Agaricus' test file", async ({ skip }) => {
    const [file, validate] = ['train', 'test'].map((part) => referenceFile(`libsvm/agaricus.txt.${part}`, skip));
    const { metrics } = await train(logistic, undefined, { file, validate }, { partitions: 3 });
    expect(metrics.at(-1).validationAccuracy).toBeGreaterThanOrEqual(0.999);
  });
});
