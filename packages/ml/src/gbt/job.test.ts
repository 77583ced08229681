import { describe, expect, test } from 'vitest';
import { gbt } from '#ml';
import { fromJSON } from '#predict';
import { scorerOf } from '#predict/scorer.js';
import { plainScores, plantedRows } from '../../../../test/plain-trees.js';
import { relativeError, sequence, sparseOf, split, train } from '../../../../test/training.js';

const modelOf = (result) => fromJSON(JSON.parse(JSON.stringify({ format: 1, kind: 'gbt', ...result })));
const fit = async (rows, params, options = {}) => (await train(gbt, [rows], { label: 'y', ...params }, options)).result;
const STUMP = { trees: 1, depth: 1, rate: 1, l2: 0, minLeafRows: 1 };

function scoresOf(result, rows) {
  const scorer = scorerOf({ kind: 'gbt', result });
  const values = Float64Array.from(rows.flat(), (cell) => cell ?? NaN);
  return [...scorer.score({ kind: 'dense', schema: scorer.schema, rows: rows.length, values })];
}

test('a tiny tree is the one worked out by hand', async () => {
  // The mean is 5, so the gradients are 4, 3, -2 and -5. Between 2 and 4 the gain is 7²/3 + 7²/3, against 4²/2 + 4²/4
  // and 5²/4 + 5²/2 at the other cuts. The leaves are ∓0.5 · 7/3. Splitting either side again would lose.
  const rows = [1, 2, 4, 8].map((x, i) => ({ x, y: [1, 2, 7, 10][i] }));
  const { base, trees, importance } = await fit(rows, { trees: 1, rate: 0.5, l2: 1 });
  expect(base).toEqual([5]);
  expect(importance).toEqual([expect.closeTo(98 / 3, 12)]);
  expect(trees).toEqual([
    {
      feature: [0, -1, -1],
      threshold: [3, 0, 0],
      missingLeft: [0, 0, 0],
      categories: [null, null, null],
      left: [1, -1, -1],
      right: [2, -1, -1],
      value: [0, -7 / 6, 7 / 6],
      cover: [4, 2, 2],
    },
  ]);
});

describe.each([0, 2, 3])('with %i classes', (classes) => {
  const common = { task: classes ? 'classify' : 'regress', trees: 3, rate: 0.5, l2: 0.7, minLeafRows: 4 };

  test.each([{ depth: 4 }, { depth: 9, leaves: 7 }])('the scores are those of a plain trainer: %o', async (limits) => {
    const data = plantedRows(200, classes);
    const { result } = await train(gbt, [data], { ...common, ...limits });
    const expected = plainScores(data, classes, { ...common, ...limits });
    expect(relativeError(scoresOf(result, data.rows), expected)).toBeLessThan(1e-5);
    const weight = data.weights.reduce((sum, own) => sum + own);
    for (const { cover } of result.trees) expect(cover[0]).toBeCloseTo(weight, 3);
  });

  test('sparse rows give the trees of dense ones', async () => {
    const data = plantedRows(400, classes, { width: 21, gaps: 0 });
    const dense = await train(gbt, [data], common);
    const parts = split(data.rows, data.labels, 2).map((part, i) => ({
      ...sparseOf(part),
      weights: data.weights.slice(200 * i, 200 * i + 200),
    }));
    const { result } = await train(gbt, parts, common);
    expect(result.trees).toEqual(dense.result.trees);
    expect(result.features[20]).toBe('#20');
  });

  test('init goes on where a model stopped', async () => {
    const data = plantedRows(200, classes);
    const { result: init } = await train(gbt, [data], common);
    const { result } = await train(gbt, [data], { ...common, init });
    const { result: atOnce } = await train(gbt, [data], { ...common, trees: 6 });
    expect(result.trees.slice(0, init.trees.length)).toEqual(init.trees);
    expect(relativeError(scoresOf(result, data.rows), scoresOf(atOnce, data.rows))).toBeLessThan(1e-5);
  });
});

test('trees that take more histograms than a round carries are still whole', async () => {
  const rows = Array.from({ length: 4096 }, (_, i) => ({ a: i % 64, b: i >> 6, y: (i % 64) + 64 * (i >> 6) }));
  const result = await fit(rows, { ...STUMP, depth: 12 });
  expect(result.trees[0].left).toHaveLength(2 * 4096 - 1);
  expect(
    relativeError(
      modelOf(result).predict(rows),
      rows.map(({ y }) => y),
    ),
  ).toBeLessThan(1e-6);
});

test.each([
  [1e-9, 0],
  [1e12, 0],
  [1, 1e12],
])('labels times %d plus %d keep their precision', async (factor, shift) => {
  const { rows, labels: plain } = plantedRows(300, 0);
  const labels = plain.map((y) => Math.round(1024 * y) / 1024);
  const scores = async (own) => scoresOf((await train(gbt, [{ rows, labels: own }], { trees: 10 })).result, rows);
  const moved = await scores(labels.map((y) => y * factor + shift));
  expect(
    relativeError(
      moved.map((y) => (y - shift) / factor),
      await scores(labels),
    ),
  ).toBeLessThan(shift ? 1e-4 : 1e-6);
});

test('a split learns where gaps go, and can split on gaps alone', async () => {
  for (const gap of [0, 9]) {
    const rows = [1, 2, 3, 4, null].map((x) => ({ x, y: x === null ? gap : x > 2 ? 9 : 0 }));
    const model = modelOf(await fit(rows, { ...STUMP, task: 'regress' }));
    expect(model.predict([{ x: null }])[0]).toBeCloseTo(gap, 5);
  }
  const model = modelOf(
    await fit(
      [1, 2, null].map((x) => ({ x, y: x ? 'there' : 'gap' })),
      STUMP,
    ),
  );
  expect(model.predict([{ x: 1e300 }, { x: -1e300 }, {}])).toEqual(['there', 'there', 'gap']);
});

test('categories split by sets, and an unseen one goes with the gaps', async () => {
  const towns = ['a', 'b', 'c', 'd', 'e', 'f', null];
  const rows = towns.flatMap((town, i) => Array.from({ length: 3 }, () => ({ town, y: i % 2 ? 1 : 7 })));
  const result = await fit(rows, { ...STUMP, task: 'regress' });
  expect(result.trees[0].categories[0]).toEqual([1, 3, 5]);
  const predictions = modelOf(result).predict([...towns, 'new'].map((town) => ({ town })));
  expect(relativeError(predictions, [7, 1, 7, 1, 7, 1, 7, 7])).toBeLessThan(1e-6);
});

test('more categories than a byte holds are told apart, and the columns beside them keep their values', async () => {
  const rows = Array.from({ length: 2400 }, (_, i) => {
    const [town, a, b] = [i >> 2, i & 1, (i >> 1) & 1];
    return { a, town: `t${town}`, b, y: 10 * (town % 2) + 2 * a + b };
  });
  const result = await fit(rows, { ...STUMP, depth: 5 });
  expect(modelOf(result).predict(rows)).toEqual(rows.map(({ y }) => expect.closeTo(y, 4)));
  expect(result.importance).toEqual([2400, 60_000, 600].map((gain) => expect.closeTo(gain, 1)));
});

test('each tree draws its own rows and columns, by the seed', async () => {
  const data = [plantedRows(1000, 0, { width: 6 })];
  const { result } = await train(gbt, data, { trees: 8, columnFraction: 0.34 });
  const used = result.trees.map(({ feature }) => new Set(feature.filter((j) => j >= 0)));
  expect(used.map(({ size }) => size)).toEqual(Array(8).fill(2));
  expect(new Set(used.flatMap((own) => [...own])).size).toBeGreaterThan(3);

  // With one value of x a tree is one leaf, which a huge l2 makes the sum of the drawn rows' errors.
  const rows = Array.from({ length: 4000 }, (_, i) => ({ x: 0, y: i % 2 ? 1 : -1 }));
  const params = { task: 'regress', trees: 200, rate: 1, l2: 1e9, rowFraction: 0.1 };
  const sums = async (seed) => (await fit(rows, params, { seed })).trees.map(({ value }) => Math.round(value[0] * 1e9));
  const drawn = await sums(0);
  expect(drawn.reduce((sum, own) => sum + own * own, 0) / 200 / (4000 * 0.1 * 0.9)).toBeCloseTo(1, 0.3);
  expect(await sums(1)).not.toEqual(drawn);
});

test('patience keeps the best count of trees, and reports its metrics', async () => {
  const { rows, labels } = plantedRows(300, 0);
  const [training, validation] = split(rows, labels, 2);
  const params = { trees: 500, rate: 0.6, minLeafRows: 1, patience: 4 };
  const { result, metrics } = await train(gbt, [{ ...training, validation }], params);
  const losses = metrics.slice(0, -1).flatMap((own) => own?.validationLoss ?? []);
  const best = losses.indexOf(Math.min(...losses));
  expect([result.trees.length, losses.length - 1]).toEqual([best, best + 4]);
  const errors = scoresOf(result, validation.rows).map((score, i) => (score - validation.labels[i]) ** 2);
  expect(metrics.at(-1)).toMatchObject({ trees: best, loss: metrics.find((own) => own?.trees === best).loss });
  expect(metrics.at(-1).validationRmse).toBeCloseTo(Math.sqrt(errors.reduce((sum, own) => sum + own) / 150), 12);
});

test('rows in memory take the place of a file that is named too', async () => {
  expect((await fit([{ x: 1, y: 3 }], { file: 'unread.csv', trees: 1 })).base).toEqual([3]);
});

test('balanced classes weigh the same', async () => {
  const rows = Array.from({ length: 100 }, (_, i) => ({ x: 0, y: i < 10 ? 'rare' : 'usual' }));
  const chance = async (params) => modelOf(await fit(rows, { trees: 5, ...params })).probabilities([{ x: 0 }])[0][0];
  expect([await chance({}), await chance({ classWeight: 'balanced' })]).toEqual(
    [0.1, 0.5].map((p) => expect.closeTo(p, 6)),
  );
});

describe('odd tables', () => {
  const random = sequence();
  const table = (row) => Array.from({ length: 60 }, (_, i) => ({ x: i + random(), ...row(i) }));

  test.each([
    ['a constant label', table(() => ({ y: 2.5 })), [2.5]],
    ['one row', [{ x: 1, y: -4 }], [-4]],
    ['a class with one row', table((i) => ({ y: i === 30 ? 'odd' : i < 30 ? 'a' : 'b' })), ['a']],
    ['a column of gaps', table((i) => ({ none: null, y: i < 30 ? 'a' : 'b' })), ['a']],
  ])('%s gives a sane model', async (_, rows, expected) => {
    expect(modelOf(await fit(rows, { trees: 20 })).predict([{ x: 1 }])).toEqual(expected);
  });

  test('classes that separate, with no l2, keep finite scores', async () => {
    const rows = table((i) => ({ y: ['a', 'b', 'c'][Math.floor(i / 20)] }));
    const result = await fit(rows, { trees: 100, rate: 1, l2: 0 });
    expect(modelOf(result).predict(rows)).toEqual(rows.map(({ y }) => y));
  });

  test.each([
    [table(() => ({ y: 'a' })), {}, /every row has the label "a"/],
    [table((i) => ({ y: i * 1e300 })), {}, /scale them down/],
    [table((i) => ({ y: i, w: 0 })), { weight: 'w' }, /weight 0/],
    [table((i) => ({ x: i === 7 ? Infinity : i, y: i })), {}, /row 7.*"x".*Infinity/],
    [table((i) => ({ y: i })), { patience: 3 }, /--patience needs held-out rows/],
    [table((i) => ({ y: i })), { classWeight: 'balanced' }, /needs classes/],
    [table((i) => ({ y: i })), { bins: 256 }, /bins.*from 2 to 255/],
    [table((i) => ({ y: i })), { init: { trees: [] } }, /the result of a gbt run/],
    [[{ y: 1 }, { y: 2 }, { y: 3 }], {}, /no (features|column)/],
  ])('refusal %#', async (rows, params, message) => {
    await expect(fit(rows, params)).rejects.toThrow(message);
  });

  test('init refuses a class that its model lacks', async () => {
    const init = await fit(
      table((i) => ({ y: i < 30 ? 'a' : 'b' })),
      { trees: 1 },
    );
    const rows = table((i) => ({ y: i < 30 ? 'a' : 'c' }));
    await expect(fit(rows, { init })).rejects.toThrow(/"c" is not among the classes of --init, "a", "b"/);
  });
});
