import { expect, test } from 'vitest';
import { linear } from '#ml';
import { relativeError, sequence, sparseOf, split, train } from '../../../../test/training.js';

const random = sequence();

test('sparse rows keep the digits of an ill-conditioned fit, and their collinear columns are found', async () => {
  // Each row comes twice, with opposite errors, so the exact solution is known. The last category is the baseline.
  const rows = Array.from({ length: 480 }, (_, i) => {
    const [x, category] = [i % 240, (7 * (i % 240)) % 40];
    const powers = [x, x * x, x * x * x, x * x * x * x, x * x * x * x * x, 3 * x + x * x];
    return [...powers, ...Array.from({ length: 40 }, (_, c) => Number(c === category))];
  });
  const truth = [1, 1, 1, 1, 1, 0, ...Array.from({ length: 40 }, (_, c) => 39 - c)];
  const labels = rows.map((row, i) => row.reduce((sum, x, j) => sum + x * truth[j], i < 240 ? 1e6 : -1e6));
  const { result, log } = await train(linear, split(rows, labels, 3).map(sparseOf), {});
  expect(relativeError(result.coefficients, truth)).toBeLessThan(1e-11);
  expect(log).toMatch(/"#5" is collinear with "#0", "#1":[^]*"#45" is collinear/);
});

test('the baseline of a column and twin gap marks get no warning, and a held-out category no word', async () => {
  const rows = Array.from({ length: 200 }, (_, i) => {
    const [a, b] = i % 9 ? [random(), random()] : [null, null];
    return { a, b, town: i % 4 ? `t${i % 10}` : `only${i}`, y: random() };
  });
  const params = { label: 'y', oneHot: ['town'], impute: true, validateFraction: 0.3 };
  expect((await train(linear, [rows], params)).log).toBe(
    '"b:missing" follows from "a:missing": its coefficient is 0\n' +
      '"town=t9" is the baseline of its column: its coefficient is 0',
  );
});

const [count, dims] = [9000, 5003];
const indices = Uint32Array.from({ length: 4 * count }, (_, e) =>
  e % 4 === 0 ? Math.floor(5000 * random() * random()) : 4999 + (e % 4),
);
const values = new Float64Array(4 * count).fill(1);
for (let e = 0; e < values.length; e += 4) {
  const x = random();
  values.set([500 + x, 1e4 * (x + random() / 100), 7], e + 1);
}
const wide = {
  featureCount: dims,
  offsets: Uint32Array.from({ length: count + 1 }, (_, i) => 4 * i),
  indices,
  values,
  labels: Array.from({ length: count }, (_, i) => Math.sin(indices[4 * i]) + values[4 * i + 1] + random()),
  weights: Array.from({ length: count }, () => 3 * random()),
};

test.each([{ l2: 0.5 }, { l2: 0 }, { l2: 2, intercept: false }])(
  'minimises the loss of 5,003 features with %j',
  async (params) => {
    const { result, log, rounds, losses } = await train(linear, [[], wide], params);
    const slopes = [...result.coefficients.map((w) => -params.l2 * w), 0];
    const sizes = slopes.map(Math.abs);
    let loss = result.coefficients.reduce((sum, w) => sum + params.l2 * w * w, 0);
    wide.labels.forEach((label, i) => {
      const entries = [0, 1, 2, 3].map((e) => [indices[4 * i + e], values[4 * i + e]]);
      const residual = entries.reduce((rest, [j, x]) => rest - x * result.coefficients[j], label - result.intercept);
      loss += wide.weights[i] * residual * residual;
      for (const [j, x] of params.intercept === false ? entries : [...entries, [dims, 1]]) {
        slopes[j] += wide.weights[i] * residual * x;
        sizes[j] += wide.weights[i] * x;
      }
    });
    expect(log).toBe('');
    expect(Math.max(...slopes.map((slope, j) => slope && Math.abs(slope) / sizes[j]))).toBeLessThan(1e-5);
    expect(losses.at(-1) / loss).toBeCloseTo(1, 9);
    expect(rounds).toBeLessThan(100);
    if (params.intercept === false) expect(result.intercept).toBe(0);
  },
);
