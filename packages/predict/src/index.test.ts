import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '#api';
import { explainerOf } from '#ml/explain/explainer.js';
import { fromJSON } from '#predict';
import { TABLE_MODELS, featuresOf, goesLeft, rowsOf, treesModel } from '../../../test/models.js';

const rows = rowsOf(300);

function rawScores({ base, trees }, row) {
  const scores = [...base];
  trees.forEach((tree, t) => {
    let node = 0;
    while (tree.feature[node] >= 0) node = (goesLeft(tree, node, featuresOf(row)) ? tree.left : tree.right)[node];
    scores[t % scores.length] += tree.value[node];
  });
  return scores;
}

describe('trees', () => {
  test.each([0, 1, 4, 101])('%d of them give the bits of a plain walk', (count) => {
    const json = treesModel({ count });
    expect(fromJSON(json).predict(rows)).toEqual(rows.map((row) => rawScores(json, row)[0]));
  });

  test.each(['gbt, two classes', 'gbt, three classes'])('%s: probabilities are the softmax', (name) => {
    const json = TABLE_MODELS[name];
    const wanted = rows.map((row) => {
      const odds = [0, ...rawScores(json, row)].slice(-json.classes.length).map(Math.exp);
      return odds.map((share) => share / odds.reduce((a, b) => a + b));
    });
    const { classes, predict, probabilities } = fromJSON(json, 'gbt');
    expect(probabilities(rows)).toEqual(wanted.map((shares) => shares.map((share) => expect.closeTo(share, 14))));
    expect(predict(rows)).toEqual(wanted.map((shares) => classes[shares.indexOf(Math.max(...shares))]));
  });

  test('an entry that a LIBSVM row lacks is 0', () => {
    const [tree] = chain(1).trees;
    const trees = [{ ...tree, feature: [1, -1, -1], threshold: [-1, 0, 0], missingLeft: [1, 0, 0] }];
    const json = { ...chain(1), columns: [], features: ['#1', '#2'], indexBase: 1, trees };
    expect(fromJSON(json).predict([{ 2: -1 }, { 1: -5 }, { 2: -3, 9: 1 }, {}])).toEqual([1, 2, 1, 2]);
  });
});

test('a row is imputed, flagged and scaled', () => {
  const columns = [
    { name: 'x', fill: [4], flagged: true },
    { name: 'town', categories: ['Ayr', 'Ely'], flagged: true },
  ];
  const { predict } = fromJSON({
    format: 2,
    kind: 'linear',
    rows: 9,
    features: ['x', 'x:missing', 'town=Ayr', 'town=Ely', 'town:missing'],
    preparation: { columns, gaps: true, naValues: ['-1'], centers: [2, 0.5, 0, 0, 0], scales: [2, 0.5, 1, 1, 1] },
    coefficients: [1, 10, 100, 200, 300],
    intercept: 1000,
  });
  const given = [{ x: 8, town: 'Ely' }, { x: null, town: 'Rye' }, { x: -1 }];
  expect(predict(given)).toEqual([1000 + 3 - 10 + 200, 1000 + 1 + 10, 1000 + 1 + 10 + 300]);
});

test('k-means with thousands of categories finds the nearest centre', () => {
  const categories = Array.from({ length: 2000 }, (_, i) => `c${i}`);
  const center = (time, share, hot) => [time, ...categories.map((_, i) => (i === hot ? 0.9 : share))];
  const { predict } = fromJSON({
    format: 1,
    kind: 'kmeans',
    rows: 9,
    features: ['time', ...categories.map((name) => `id=${name}`)],
    centers: [center(1e9, 0.01, 5), center(1e9, 0, 6), center(1e9 + 2, 0, 5)],
    sizes: [3, 3, 3],
    inertia: 1,
  });
  const given = [1e9, 1e9 + 2].flatMap((time) => ['c5', 'c6', 'new'].map((id) => ({ time, id })));
  expect(predict(given)).toEqual([0, 1, 1, 2, 2, 2]);
});

test('ALS adds the biases that it knows', () => {
  const factors = { users: { ann: [2] }, items: { 7: [0.5] }, userBiases: { ann: 0.25 }, itemBiases: { 7: -1 } };
  const { predict } = fromJSON({ format: 2, kind: 'als', rows: 1, l2: 1, mean: 3, rmse: 0, ...factors });
  expect(predict([['ann', 7], { user: 'ann', item: 8 }, ['constructor', '7'], ['bo', 8]])).toEqual([3.25, 3.25, 2, 3]);
});

const linear = { format: 1, kind: 'linear', rows: 9, features: ['x', 'y'], coefficients: [2, -2], intercept: 0 };

test.each([
  [[{ x: 1, y: 1 }, { x: 1 }], 'row 1 has no column "y"; its columns are x'],
  [[{ x: null, y: 1 }], 'row 0, column "x": the value is missing'],
  [[{ x: 'tall', y: 1 }], 'row 0, column "x": "tall" is not a number'],
  [[{ x: 1e308, y: 1e308 }], 'row 0 has numbers too large to score'],
  [{ x: 1, y: 1 }, 'the rows must be an array, even for one row'],
])('an error speaks of rows and columns: %j', (given, message) => {
  expect(() => fromJSON(linear).predict(given)).toThrow(new InputError(message));
});

test('it says what to do with text, and that numbers have no probabilities', () => {
  expect(() => fromJSON(JSON.stringify(linear))).toThrow(/JSON\.parse/);
  expect(() => fromJSON(linear).probabilities([])).toThrow(/linear model has no classes/);
});

/** One tree of `depth` splits in a line. */
function chain(depth) {
  const nodes = (pick) => Array.from({ length: 2 * depth + 1 }, (_, i) => pick(i, i % 2 === 0 && i < 2 * depth));
  const tree = {
    feature: nodes((_, splits) => (splits ? 0 : -1)),
    threshold: nodes((i) => i),
    missingLeft: nodes(() => 0),
    categories: nodes(() => null),
    left: nodes((i, splits) => (splits ? i + 1 : -1)),
    right: nodes((i, splits) => (splits ? i + 2 : -1)),
    value: nodes((i) => i),
    cover: nodes(() => 1),
  };
  const table = { rows: 9, columns: [{ name: 'x' }], features: ['x'] };
  return { format: 2, kind: 'gbt', ...table, base: [0], trees: [tree], importance: [1] };
}

describe('a damaged file', () => {
  test.each([
    ['a cycle', { right: [2, -1, 0, -1, -1] }, /in tree 0, node 2 leads to node 0/],
    ['a node that is its own child', { left: [0, -1, 3, -1, -1] }, /node 0 leads to node 0/],
    ['a shared branch', { left: [2, -1, 3, -1, -1] }, /node 0 leads to node 2/],
    ['a child out of range', { right: [2, -1, 5, -1, -1] }, /node 2 leads to node 5/],
    ['a feature out of range', { feature: [0, -1, 1, -1, -1] }, /node 2 splits on feature 1, but there are 1/],
    ['categories in a column of numbers', { categories: [[0], null, null, null, null] }, /node 0 does not split/],
    ['a short list', { value: [1] }, /one length/],
    ['text for a number', { threshold: ['1', 0, 0, 0, 0] }, /"threshold" must be/],
  ])('with %s is refused', (_, damage, message) => {
    const json = chain(2);
    expect(() => fromJSON({ ...json, trees: [{ ...json.trees[0], ...damage }] })).toThrow(message);
  });

  test('with a very deep tree predicts, and is refused an explanation', () => {
    const model = fromJSON(chain(100_000));
    expect(model.predict([{ x: 1e9 }, { x: 3 }])).toEqual([200_000, 5]);
    expect(() => explainerOf(model)).toThrow(/depth 100000/);
  });

  test('with a column or category named __proto__ gives the right answer', () => {
    const features = ['__proto__', 'constructor=__proto__', 'constructor=toString'];
    const { predict } = fromJSON({ ...linear, features, coefficients: [2, 10, 20] });
    const given = '[{"__proto__": 3, "constructor": "__proto__"}, {"__proto__": 1, "constructor": "valueOf"}]';
    expect(predict(JSON.parse(given))).toEqual([16, 2]);
    expect(() => predict([{ constructor: 'toString' }])).toThrow(/no column "__proto__"/);
  });

  const JUNK = [undefined, null, -1, 0, 0.5, 1e9, 1e308, '', '__proto__', true, [], [[]], [null], {}, { length: 1e9 }];

  test.each(Object.entries(TABLE_MODELS))('with any one value changed predicts or is refused: %s', (_, whole) => {
    const text = JSON.stringify({
      schema: { format: 'csv', columns: [], featureCount: 0 },
      ...whole,
      trees: whole.trees?.slice(0, 3),
    });
    const damage = (steps, junk) => {
      const json = JSON.parse(text);
      let [parent, key] = [{ json }, 'json'];
      for (const step of steps) {
        const keys = typeof parent[key] === 'object' && parent[key] ? Object.keys(parent[key]) : [];
        if (keys.length > 0) [parent, key] = [parent[key], keys[step % keys.length]];
      }
      parent[key] = junk;
      try {
        for (const prediction of fromJSON(json).predict(rows.slice(0, 10))) {
          expect(typeof prediction === 'string' || prediction === Number(prediction)).toBe(true);
        }
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    };
    const steps = fc.array(fc.nat(999), { minLength: 1, maxLength: 5 });
    fc.assert(fc.property(steps, fc.constantFrom(...JUNK), damage), { seed: 1, numRuns: 300 });
  });
});
