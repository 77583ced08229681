import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { kmeans, linear, loadModel, logistic, saveModel } from '#ml';
import { SHOP_PARAMS, csvOf, shops } from '../../../../test/shops.js';
import { folderOf } from '../../../../test/table-files.js';
import { relativeError, sequence, sparseOf, train } from '../../../../test/training.js';

// From scikit-learn 1.9: SimpleImputer(add_indicator) and StandardScaler on numbers, OneHotEncoder on towns, and weights
// for the last step. Each has the first and last six features of its first row, then the intercept or the inertia.
// prettier-ignore
const SKLEARN = {
  3: {
    sales: [87.0973, -5.485659, -23.85247, 3.696819, -19.39477, -0.0107584, 2.852826, 1.773187, 1.195765, -1.202323, 6.619919, 3.125652, 209.746],
    thrives: [3.739772, 0.46461, -1.030736, 0.2795743, -0.8743252, -0.09299709, 0.1557108, 0.2235786, 0.1374245, 0.1677478, 0.1551278, 0.1326029, -2.278251],
    size: [3.3105, 0.1283576, -0.8837266, 0.1886085, -0.7143651, -0.1074206, 0.1022615, 0.1272608, 0.01139632, 0.06937272, 0.1372029, 0.1046538, -0.8862626],
    centers: [-1.014245, -0.2813124, -0.09691758, -0.0412922, 0.3265565, 0.2312579, 0.133418, 0.2176396, 0.1029933, 0.04939296, 0.2966224, 0.2707801, 8702.833125],
  },
  40: {
    sales: [86.44016, -5.333754, -25.40822, 2.817975, -18.69687, 4.73639, 0.7225008, 1.650204, 0.5769648, -0.9890925, 6.358597, 2.853517, 207.9778],
    thrives: [3.46998, 0.2705965, -1.040343, 0.4825993, -0.4612978, 0.1927016, 0.5296161, 0.08547043, 0.3185435, 0.07104656, -0.04041784, 0.1911227, -2.262994],
    size: [3.170362, 0.0116602, -0.924527, 0.3749454, -0.4220053, 0.1839015, 0.3340732, 0.08592283, 0.1362199, 0.003049974, 0.0661385, 0.1372362, -0.8533306],
    centers: [-1.015005, -0.2813124, -0.09897384, 0.01085564, 0.03383459, 0.03007519, 0.1290727, 0.1912187, 0.05217777, 0.07794168, 0.2727864, 0.2621603, 8968.627188],
  },
};

const ends = (row) => [...row.slice(0, 6), ...row.slice(-6)];
const paramsFor = (label, more) => ({
  ...SHOP_PARAMS,
  label,
  exclude: ['id', 'sales', 'thrives', 'size'].filter((name) => name !== label),
  ...more,
});
const fileOf = (rows) => join(folderOf({ 'shops.csv': csvOf(rows) }), 'shops.csv');

async function saved(kind, result) {
  const path = join(folderOf({}), 'model.json');
  await saveModel(path, { kind, result });
  return loadModel(path);
}

describe.each([3, 40])('with %i towns', (towns) => {
  const rows = shops(600, towns);
  const file = fileOf(rows);
  // The first partition lacks most towns, and has no gap in some columns.
  const parts = [rows.slice(0, 2), [], rows.slice(2, 300), rows.slice(300)];
  const centers = [[-1], [0, 0, 0.5], [1.1]].map((start) => Object.assign(Array(towns + 10).fill(0), start));
  const both = (job, params) =>
    Promise.all([train(job, undefined, { ...params, file }, { partitions: 3 }), train(job, parts, params)]);

  test('ridge regression agrees with scikit-learn, and its result alone predicts', async () => {
    for (const { result, losses, log } of await both(linear, paramsFor('sales', { l2: 2 }))) {
      expect(log).toBe('');
      expect(ends(result.features).join(' ')).toBe(
        'area area:missing rent rent:missing town=0.0 town=1.0 town:missing ' +
          'opened:time opened:month opened:weekday opened:hour opened:missing',
      );
      expect(relativeError([ends(result.coefficients), result.intercept], SKLEARN[towns].sales)).toBeLessThan(1e-6);
      const predictions = (await saved('linear', result)).predict(rows);
      const squares = rows.reduce((sum, { share, sales }, i) => sum + share * (sales - predictions[i]) ** 2, 0);
      expect(result.coefficients.reduce((sum, w) => sum + 2 * w * w, squares) / losses.at(-1)).toBeCloseTo(1, 10);
    }
  });

  test.each(['thrives', 'size'])('balanced logistic regression of %s agrees with scikit-learn', async (label) => {
    for (const { result } of await both(logistic, paramsFor(label, { l2: 2, classWeight: 'balanced' }))) {
      const ours = [ends(result.coefficients[0]), result.intercept[0]];
      expect(relativeError(ours, SKLEARN[towns][label])).toBeLessThan(1e-6);
    }
  });

  test('k-means agrees with scikit-learn, and its result alone predicts', async () => {
    for (const { result } of await both(kmeans, paramsFor(undefined, { k: 3, centers, tol: 0 }))) {
      expect(relativeError(ends(result.centers[0]), SKLEARN[towns].centers.slice(0, -1))).toBeLessThan(1e-6);
      expect(result.inertia).toBeCloseTo(SKLEARN[towns].centers.at(-1), 5);
      const sizes = [0, 0, 0];
      (await saved('kmeans', result)).predict(rows).forEach((cluster, i) => (sizes[cluster] += rows[i].share));
      expect(result.sizes).toEqual(sizes);
    }
  });

  const JOBS = [
    ['linear', linear, 'sales', {}],
    ['logistic', logistic, 'size', {}],
    ['kmeans', kmeans, undefined, { k: 3, tol: 0 }],
  ];

  test.each(JOBS)('%s takes nothing from held-out rows, in files or in memory', async (name, job, label, more) => {
    const [training, validation] = [rows.slice(0, 400), rows.slice(400)];
    const params = paramsFor(label, { ...more, ...(name === 'kmeans' && { centers }) });
    const memory = await train(job, [{ rows: training, validation }], params);
    expect(memory.result).toEqual((await train(job, [training], params)).result);
    const files = await train(
      job,
      undefined,
      { ...params, file: fileOf(training), validate: fileOf(validation) },
      { partitions: 1 },
    );
    expect(files.metrics.at(-1)).toEqual(memory.metrics.at(-1));
  });

  test.each(JOBS)('%s starts from a model that has other scales', async (name, job, label, more) => {
    const known = rows.filter(({ area }) => area !== null);
    const params = paramsFor(label, more);
    const start = (await train(job, [known], params)).result;
    // Rows that weigh nothing change the scales, and nothing else.
    const far = known.slice(0, 50).map((row) => ({ ...row, area: 500, share: 0 }));
    const again = (await train(job, [known, far], { ...params, init: start, maxRounds: 1 })).result;
    expect(again.preparation.scales[0]).toBeGreaterThan(2 * start.preparation.scales[0]);
    const whole = known.filter(({ rent, opened }) => rent >= 0 && opened);
    const behaviour = async (result) => {
      const {
        centers: [mean],
        scales: [scale],
      } = result.preparation;
      if (name === 'kmeans') return result.centers.map(([area]) => area * scale + mean);
      const model = await saved(name, result);
      // Linear regression moves its intercept at once.
      return name === 'logistic' ? model.probabilities(whole) : model.predict(whole).map((y, _, [first]) => y - first);
    };
    expect(relativeError(await behaviour(again), await behaviour(start))).toBeLessThan(1e-9);
  });

  test('a held-out fraction is the same from files and from memory, and is kept out of the means', async () => {
    const [files, memory] = await both(linear, paramsFor('sales', { l2: 2, validateFraction: 0.25 }));
    const whole = await train(linear, [rows], paramsFor('sales', { l2: 2 }));
    expect([files.result.rows, memory.result.rows]).toEqual([450, 450]);
    expect(memory.metrics.at(-1).validationMae).toBeCloseTo(files.metrics.at(-1).validationMae, 8);
    expect(files.result.preparation.centers[0]).not.toBeCloseTo(whole.result.preparation.centers[0], 2);
  });
});

const random = sequence();
const numbers = Array.from({ length: 90 }, () => Array.from({ length: 12 }, () => (random() < 0.8 ? 0 : 9 * random())));
const labels = numbers.map(([a, b]) => Math.round((a - b) / 9 + random()));
const weights = numbers.map((_, i) => i % 4);
const repeat = (items) => items.flatMap((item, i) => Array(weights[i]).fill(item));

test.each([
  ['linear', linear, {}],
  ['linear through the origin', linear, { intercept: false, l2: 3 }],
  ['logistic', logistic, { classWeight: 'balanced' }],
  ['kmeans', kmeans, { k: 3, centers: numbers.slice(1, 4), tol: 0 }],
])('in %s a weight is as good as repeating the row', async (_, job, params) => {
  const fitted = ({ result }) => result.centers ?? [result.coefficients, result.intercept].flat();
  const repeated = await train(job, [{ rows: repeat(numbers), labels: repeat(labels) }], params);
  for (const form of [(set) => set, sparseOf]) {
    const weighted = await train(job, [{ ...form({ rows: numbers, labels }), weights }], params);
    expect(relativeError(fitted(weighted), fitted(repeated))).toBeLessThan(1e-7);
    expect(weighted.losses.at(-1) / repeated.losses.at(-1)).toBeCloseTo(1, 9);
  }
});

test('sparse rows are scaled and not centred, and flat arrays have gaps', async () => {
  const params = { standardize: true, l2: 5 };
  const dense = await train(linear, [{ rows: numbers, labels }], params);
  const { result } = await train(linear, [sparseOf({ rows: numbers, labels })], params);
  expect(relativeError(result.coefficients, dense.result.coefficients)).toBeLessThan(1e-12);
  expect(result.preparation.centers).toEqual(Array(12).fill(0));
  const predictions = [await saved('linear', result), await saved('linear', dense.result)].map((model) =>
    model.predict(numbers),
  );
  expect(relativeError(...predictions)).toBeLessThan(1e-12);

  const flat = { features: ['x', 'fixed'], values: Float64Array.of(1, 7, NaN, 7, 5, 7), labels: [1, 9, 5] };
  const filled = (await train(linear, [flat], { impute: true, standardize: true })).result;
  expect(filled.preparation).toMatchObject({
    columns: [{ fill: [3], flagged: true }, { fill: [7] }],
    centers: [3, 1 / 3, 7],
  });
  expect(filled.preparation.scales[2]).toBe(1);
  expect(
    relativeError(
      (await saved('linear', filled)).predict([
        [null, null],
        [2, 7],
      ]),
      [9, 2],
    ),
  ).toBeLessThan(1e-12);
});

test('dropped rows are counted by column', async () => {
  const { log } = await train(linear, undefined, {
    file: fileOf(shops(50, 3)),
    label: 'sales',
    columns: ['area', 'rent'],
    naValues: ['-999'],
    dropMissing: true,
  });
  expect(log).toMatch(/dropped \d+ of 50 rows .*"(area|rent)" in \d+, "(area|rent)" in \d+/);
});

const two = { rows: [[1], [2]], labels: [1, 2] };

test.each([
  [{ ...two, weights: [0, 0] }, {}, /each of the 2 rows has the weight 0/],
  [{ ...two, weights: [1, -1] }, {}, /needs 2 weights/],
  [{ ...two, weights: [1] }, { impute: true }, /needs 2 weights/],
  [sparseOf(two), { oneHot: ['a'] }, /sparse rows, which have no columns; leave `oneHot` out/],
  [{ ...two, rows: [[1e200], [0]] }, { standardize: true }, /"column1" are too large/],
  [{ ...two, validation: two }, { validateFraction: 0.5 }, /has a field `validation`/],
])('refuses %j with %j', async (part, params, message) => {
  await expect(train(linear, [part], params)).rejects.toThrow(message);
});

test('weights that only some partitions have are refused', async () => {
  const data = [{ ...two, weights: [1, 2] }, two];
  await expect(train(linear, data, { impute: true })).rejects.toThrow(/only some partitions have weights/);
});
