import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLASS_CASES, NUMBER_CASES } from '../../../../test/scored-rows.js';
import { ExactSum, addParts, totalOf } from './exact-sum.js';
import { measureClasses, measureNumbers, mergeMeasures, validationMetrics, verdictOf } from './index.js';

/** From scikit-learn: log-loss, accuracy, balanced accuracy, AUC, average precision. */
const CLASSES = {
  small: [0.5366112345446, 0.7334385029478, 0.7333720935268, 0.8082190072788, 0.8085896637088],
  ties: [0.503240114446, 0.747515, 0.74731284657, 0.8318565605271, 0.81710856541],
  weights: [0.5008886362829, 0.7531776549316, 0.7531768929686, 0.8350837081625, 0.8296813958964],
  rare: [0.002923547383899, 0.99963, 0.5, 0.8537543350499, 0.003116928788635],
  sorted: [0.2558355294477, 0.89829, 0.5773907644135, 0.8461002397133, 0.414783270118],
  'near 0': [1.751541336444, 0.951405, 0.5, 0.8477915192148, 0.2452354012149],
  'near 1': [14.10803910712, 0.49829, 0.5, 0.8356642999139, 0.8291452106226],
  'near one value': [0.6424187116028, 0.5761479454296, 0.5760127672043, 0.799416369139, 0.7899094334274],
  'five classes': [1.187619513446, 0.5220238507558, 0.5260763772251],
};
/** From scikit-learn: RMSE, MAE, R², and the MAE of the mean. */
const NUMBERS = {
  plain: [3.049285291189, 2.592884085389, 0.4431938422959, 3.339274661954],
  weights: [0.9164131485855, 0.77883203341, 0.4407950737455, 1.001534157425],
  tiny: [3.054710495285e-10, 2.596106778033e-10, 0.4407950737455, 3.338447191415e-10],
  far: [30.49285281272, 25.92884072998, 0.4431938423416, 33.39274631348],
};

/** Measures `count` slices of the rows, and merges them in a tree, as a run does. */
function reduce(rows, count, measure, from = 0, to = count) {
  if (to - from === 1) return measure(...[from, to].map((part) => Math.floor((part * rows) / count)));
  const middle = (from + to) >> 1;
  return mergeMeasures(reduce(rows, count, measure, from, middle), reduce(rows, count, measure, middle, to));
}

test.each(Object.keys(CLASSES))("classes, %s: scikit-learn's metrics, and one loss for any partitions", (name) => {
  const { scores, outputs, truths, weights } = CLASS_CASES[name]();
  const measure = (from, to) =>
    measureClasses({
      scores: scores.subarray(from * outputs, to * outputs),
      outputs,
      truths: truths.subarray(from, to),
      weights: weights?.subarray(from, to),
    });
  const classes = ['a', 'b', 'c', 'd', 'e'].slice(0, Math.max(2, outputs));
  const verdicts = [1, 5, 32].map((count) => verdictOf(reduce(truths.length, count, measure), classes));
  for (const { loss, metrics } of verdicts) {
    expect(loss).toBe(verdicts[0].loss);
    expect(Object.keys(metrics)).toEqual(
      ['logLoss', 'accuracy', 'balancedAccuracy', 'auc', 'averagePrecision'].slice(0, CLASSES[name].length),
    );
    Object.values(metrics).forEach((value, i) =>
      expect(Math.abs(value - CLASSES[name][i])).toBeLessThan(i < 3 ? 1e-10 : 1e-5),
    );
  }
});

test.each(['small', 'ties', 'weights', 'rare'])(
  "the ROC curve of %s is short, and has scikit-learn's AUC under it",
  (name) => {
    const [{ x, y }] = verdictOf(measureClasses(CLASS_CASES[name]()), ['a', 'b']).rocs;
    const area = x.reduce((total, _, i) => (i ? total + ((x[i] - x[i - 1]) * (y[i] + y[i - 1])) / 2 : 0), 0);
    expect([x[0], y[0], x.at(-1), y.at(-1), x.length < 520]).toEqual([0, 0, 1, 1, true]);
    expect(Math.abs(area - CLASSES[name][3])).toBeLessThan(2e-4);
  },
);

test('the sample has whole rows from every partition by its share, and all rows if they are few', () => {
  const sample = (...edges) => {
    const measures = edges.slice(1).map((to, i) => {
      const labels = Float64Array.from({ length: to - edges[i] }, (_, row) => edges[i] + row);
      return measureNumbers({ labels, predictions: labels.map((label) => -label) });
    });
    return verdictOf(measures.reduce(mergeMeasures)).sample;
  };
  expect([...sample(0, 0, 0, 2, 5).x]).toEqual([0, 1, 2, 3, 4]);
  const { rows, x, y } = sample(0, 100, 9000, 10_000);
  expect([rows, new Set(x).size, y]).toEqual([10_000, 500, x.map((label) => -label)]);
  const count = (holds) => x.filter(holds).length;
  // Each merge rounds to whole rows.
  expect(Math.abs(count((row) => row < 100) - 5)).toBeLessThanOrEqual(1);
  expect(count((row) => row >= 9000)).toBe(50);
  expect(Math.abs(count((row) => row % 2) - 250)).toBeLessThan(40);
});

test.each(Object.keys(NUMBERS))("numbers, %s: scikit-learn's metrics, and one loss for any partitions", (name) => {
  const { predictions, labels, weights } = NUMBER_CASES[name]();
  const measure = (from, to) =>
    measureNumbers({
      predictions: predictions.subarray(from, to),
      labels: labels.subarray(from, to),
      weights: weights?.subarray(from, to),
    });
  const verdicts = [1, 5, 32].map((count) => verdictOf(reduce(labels.length, count, measure)));
  for (const { loss, metrics, baseline } of verdicts) {
    expect(loss).toBe(verdicts[0].loss);
    const values = [metrics.rmse, metrics.mae, metrics.r2, baseline.metrics.mae];
    values.forEach((value, i) => expect(Math.abs(value / NUMBERS[name][i] - 1)).toBeLessThan(i < 3 ? 1e-10 : 2e-5));
  }
});

test('a label that the model lacks is a wrong answer, and adds to no loss', () => {
  const scored = { scores: Float64Array.of(0, 1, -1, 2, 5), outputs: 1, truths: [0, 0, 0, 1, -1], otherLabels: ['z'] };
  const verdict = verdictOf(measureClasses(scored), ['no', 'yes']);
  const loss = [0, 1, -1, -2].reduce((total, score) => total + Math.log1p(Math.exp(score)), 0) / 4;
  expect(verdict).toMatchObject({
    rows: 5,
    unknownRows: 1,
    confusion: {
      classes: ['no', 'yes'],
      counts: [
        [2, 1],
        [0, 1],
      ],
    },
    baseline: { answer: 'no', metrics: { accuracy: 0.6, auc: 0.5, averagePrecision: 0.25 } },
  });
  expect(validationMetrics(verdict)).toEqual({
    validationLoss: expect.closeTo(loss, 12),
    validationAccuracy: 0.6,
    validationBalancedAccuracy: expect.closeTo(5 / 9, 12),
    validationAuc: 1,
    validationAveragePrecision: 1,
  });
});

test('rows of one class have no AUC, and rows with no weight or no known class are refused', () => {
  const judge = (own) => verdictOf(measureClasses({ scores: Float64Array.of(1, 2), outputs: 1, ...own }), ['<', '>']);
  expect(Object.keys(judge({ truths: [1, 1] }).metrics)).toEqual(['logLoss', 'accuracy', 'balancedAccuracy']);
  expect(() => judge({ truths: [0, 1], weights: [0, 0] })).toThrow(/no held-out row has a weight above 0/);
  expect(() => judge({ truths: [-1, -1], otherLabels: ['<.', '>.'] })).toThrow(/"<\.", ">\.".*"<", ">"/);
});

test('an exact sum is the nearest double to the true one, wherever it is cut', () => {
  const term = fc.tuple(fc.integer({ min: -9, max: 9 }), fc.constantFrom(0n, 1n, 52n, 53n, 54n, 106n, 107n, 160n));
  const sumOf = (terms) => {
    const sum = new ExactSum();
    for (const value of terms) sum.add(Number(value));
    return sum.parts;
  };
  const property = fc.property(fc.array(term), fc.nat(10), (pairs, cut) => {
    const terms = pairs.map(([digit, shift]) => BigInt(digit) << shift);
    const total = totalOf(addParts(sumOf(terms.slice(cut)), sumOf(terms.slice(0, cut))));
    expect(total).toBe(Number(terms.reduce((a, b) => a + b, 0n)));
  });
  fc.assert(property, { numRuns: 3000, seed: 1 });
});
