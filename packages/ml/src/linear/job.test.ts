import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { linear } from '#ml';
import {
  referenceAnswer,
  referenceFile,
  relativeError,
  sequence,
  sparseOf,
  split,
  train,
} from '../../../../test/training.js';

const powers = (x, degree) => Array.from({ length: degree }, (_, p) => x ** (p + 1));
const digits = (actual, certified) => Math.min(...certified.map((it, j) => -Math.log10(Math.abs(actual[j] / it - 1))));

test.for([['Norris'], ['Longley'], ['NoInt1'], ['Pontius', 2], ['Wampler1', 5]])(
  "has 12 digits of NIST's certified coefficients for %s",
  async ([name, degree], { skip }) => {
    const text = readFileSync(referenceFile(`nist/${name}.dat`, skip), 'utf8');
    const certified = [...text.matchAll(/^\s+B\d+\s+(-?\d\S*)/gm)].map((match) => Number(match[1]));
    const lines = text
      .split('\n')
      .slice(60)
      .filter((line) => line.trim());
    const table = lines.map((line) => line.trim().split(/\s+/).map(Number));
    const rows = table.map(([, ...x]) => (degree ? powers(x[0], degree) : x));
    const intercept = name !== 'NoInt1';
    expect(certified).toHaveLength(rows[0].length + intercept);
    for (const count of [1, 7]) {
      const { result, log } = await train(
        linear,
        split(
          rows,
          table.map(([y]) => y),
          count,
        ),
        { intercept },
      );
      expect(digits([...(intercept ? [result.intercept] : []), ...result.coefficients], certified)).toBeGreaterThan(12);
      expect(log).toBe('');
    }
  },
);

test('agrees with scikit-learn on the red wines', async ({ skip }) => {
  const name = 'tables/winequality-red.csv';
  const { rows, coefficients, intercept } = referenceAnswer(name, skip);
  const { result } = await train(linear, undefined, { file: referenceFile(name, skip), label: 'quality' });
  expect(result.rows).toBe(rows);
  expect(relativeError([result.intercept, result.coefficients], [intercept, coefficients])).toBeLessThan(1e-9);
});

test('huge residuals cost an ill-conditioned polynomial no digits', async () => {
  // Each x comes twice, with opposite errors, so the exact solution is all ones.
  const rows = Array.from({ length: 84 }, (_, i) => powers(i % 42, 7));
  const labels = rows.map((row, i) => row.reduce((a, b) => a + b, 1) + (i < 42 ? 1e9 : -1e9) * (1 + ((i % 42) % 5)));
  const { result } = await train(linear, split(rows, labels, 3), {});
  expect(digits([result.intercept, ...result.coefficients], Array(8).fill(1))).toBeGreaterThan(12);
});

const random = sequence();
const rows = Array.from({ length: 300 }, () => [random(), 100 + random(), random() < 0.5 ? 0 : random()]);
const labels = rows.map(([a, b, c]) => 2 * a - 3 * b + c + 5 + random());
const residualsOf = ({ coefficients, intercept }, set) =>
  set.rows.map((row, i) => row.reduce((rest, x, j) => rest - x * coefficients[j], set.labels[i] - intercept));
const product = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);

test.each([{}, { l2: 7 }, { intercept: false }, { l2: 7, intercept: false }])(
  'minimises its loss with %j',
  async (params) => {
    const { l2 = 0, intercept = true } = params;
    const parts = split(rows, labels, 3);
    const { result, losses, rounds } = await train(linear, [[], ...parts], params);
    const residuals = residualsOf(result, { rows, labels });
    result.coefficients.forEach((w, j) =>
      expect(
        product(
          rows.map((row) => row[j]),
          residuals,
        ),
      ).toBeCloseTo(l2 * w, 7),
    );
    expect(intercept ? residuals.reduce((a, b) => a + b) : result.intercept).toBeCloseTo(0, 9);
    expect(losses.at(-1)).toBeCloseTo(
      product(residuals, residuals) + l2 * product(result.coefficients, result.coefficients),
      7,
    );
    expect([rounds, losses.every(Number.isFinite)]).toEqual([3, true]);
    const sparse = await train(linear, parts.map(sparseOf), params);
    expect(relativeError(sparse.result.coefficients, result.coefficients)).toBeLessThan(1e-13);
  },
);

test('names collinear and constant columns, and fits the rest', async () => {
  const columns = ['a', 'b', 'gap', 'fixed', 'c'];
  const wide = split(
    rows.map(([a, b, c]) => [a, b, Number((b - 0.1 * a).toPrecision(15)), 0.1, c]),
    labels,
    2,
  );
  const { result, log } = await train(linear, wide, { columns });
  const [a, b, c] = (await train(linear, [{ rows, labels }], {})).result.coefficients;
  expect(log).toMatch(/"gap" is collinear with "a", "b":[^]*"fixed" is constant/);
  expect(relativeError(result.coefficients, [a, b, 0, 0, c])).toBeLessThan(1e-12);
  expect((await train(linear, wide, { columns, l2: 1 })).log).toBe('');

  const init = { features: columns, coefficients: [1, 2, 3, 4, 5], intercept: 6 };
  const { result: restarted } = await train(linear, wide, { columns, init });
  expect(
    relativeError([restarted.coefficients, restarted.intercept], [result.coefficients, result.intercept]),
  ).toBeLessThan(1e-12);
});

test('fits more columns than rows, and labels that never vary', async () => {
  const few = { rows: rows.slice(0, 2), labels: [1, 2] };
  const { result, log } = await train(linear, [few], {});
  residualsOf(result, few).forEach((residual) => expect(residual).toBeCloseTo(0, 12));
  expect(log).toMatch(/"column2" is collinear/);
  const flat = await train(linear, [{ rows, labels: labels.map(() => 4) }], {});
  expect(flat.result).toEqual({
    rows: 300,
    features: ['column1', 'column2', 'column3'],
    coefficients: [0, 0, 0],
    intercept: 4,
  });
});

test('measures held-out rows, starts from a saved model, and says when it is cut short', async () => {
  const [training, validation] = split(rows, labels, 2);
  const { result, metrics } = await train(linear, [{ ...training, validation }], {});
  const residuals = residualsOf(result, validation);
  expect(metrics.at(-1).validationRmse).toBeCloseTo(Math.sqrt(product(residuals, residuals) / 150), 9);
  const again = await train(linear, [training], { init: result, maxRounds: 2 });
  expect(again.losses[0]).toBeCloseTo(metrics.at(-1).loss, 9);
  expect(again.log).toMatch(/before it converged/);
});

test.each([
  [{ rows: [[1], [2]], labels: [1, 'b'] }, /usable label in row 1/],
  [{ rows: [[1], [2]], labels: [1, 1e200] }, /labels are too large/],
  [{ ...sparseOf({ rows: [[1]], labels: [1] }), featureCount: 13e6 }, /at most 12000000/],
])('refuses %j', async (part, message) => {
  await expect(train(linear, [part], {})).rejects.toThrow(message);
});
