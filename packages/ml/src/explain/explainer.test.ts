import { expect, test } from 'vitest';
import { explainerOf } from '#ml/explain/explainer.js';
import { fromJSON } from '#predict';
import { rowEncoder } from '#predict/rows.js';
import { scorerOf } from '#predict/scorer.js';
import { TABLE_MODELS, featuresOf, goesLeft, rowsOf, treesModel } from '../../../../test/models.js';

function open(json, rows) {
  const model = fromJSON(json);
  const scorer = scorerOf(model);
  const table = rowEncoder(scorer.schema)(rows);
  return { explainer: explainerOf(model), table, scores: scorer.score(table), outputs: scorer.outputs };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test.each(Object.entries(TABLE_MODELS))('the base and the contributions add up to the raw score: %s', (_, json) => {
  const { explainer, table, scores, outputs } = open(json, rowsOf(50));
  expect(explainer.columns).toEqual(['size', 'colour', 'when', 'town', 'price']);
  const size = Math.max(...scores.map(Math.abs));
  scores.forEach((score, i) => {
    const total = explainer.base[i % outputs] + sum(explainer.explain(table, Math.floor(i / outputs), i % outputs));
    expect(Math.abs(total - score) / size).toBeLessThan(1e-13);
  });
});

const COLUMN_OF_FEATURE = [0, 1, 2, 2, 2, 2, 3, 4];
const COLUMNS = 5;

/** The trees' answer when only the columns in the bits of `known` are. */
function expectation({ base, trees }, features, known) {
  const from = (tree, node) => {
    if (tree.feature[node] < 0) return tree.value[node];
    const sides = [tree.left[node], tree.right[node]];
    if (known & (1 << COLUMN_OF_FEATURE[tree.feature[node]])) {
      return from(tree, sides[goesLeft(tree, node, features) ? 0 : 1]);
    }
    return sum(sides.map((child) => tree.cover[child] * from(tree, child))) / tree.cover[node];
  };
  return base[0] + sum(trees.map((tree) => from(tree, 0)));
}

function shapley(json, features, column) {
  const factorial = (n) => (n > 1 ? n * factorial(n - 1) : 1);
  const without = Array.from({ length: 1 << COLUMNS }, (_, known) => known).filter((known) => !(known & (1 << column)));
  return sum(
    without.map((known) => {
      const size = known.toString(2).replaceAll('0', '').length;
      const gain = expectation(json, features, known | (1 << column)) - expectation(json, features, known);
      return (gain * factorial(size) * factorial(COLUMNS - size - 1)) / factorial(COLUMNS);
    }),
  );
}

test.each([1, 2, 3, 4, 8])("contributions are Shapley's sum over all sets of columns, at depth %d", (depth) => {
  const json = treesModel({ count: 4, depth, seed: 1000 * depth });
  const rows = rowsOf(8);
  const { explainer, table } = open(json, rows);
  expect(explainer.base[0]).toBeCloseTo(expectation(json, [], 0), 13);
  rows.forEach((row, i) => {
    const wanted = explainer.columns.map((_, column) => expect.closeTo(shapley(json, featuresOf(row), column), 13));
    expect([...explainer.explain(table, i, 0)]).toEqual(wanted);
  });
});

test("a linear model's contribution is its coefficient times the value", () => {
  const json = { format: 1, kind: 'linear', rows: 9, coefficients: [2, 10, 20], intercept: 7 };
  const dense = open({ ...json, features: ['x', 'town=Ayr', 'town=Ely'] }, [{ x: 3, town: 'Ely' }]);
  expect([dense.explainer.base, [...dense.explainer.explain(dense.table, 0, 0)]]).toEqual([[7], [6, 20]]);
  const sparse = open({ ...json, features: ['#1', '#2', '#3'] }, [{ 2: 3 }]);
  expect([...sparse.explainer.explain(sparse.table, 0, 0)]).toEqual([0, 30, 0]);
});

test('branches with no training weight still give contributions that add up', () => {
  const json = treesModel({ count: 5 });
  for (const tree of json.trees) tree.cover = tree.cover.map((cover, node) => (node % 3 ? 0 : cover));
  const { explainer, table, scores } = open(json, rowsOf(20));
  scores.forEach((score, i) => expect(explainer.base[0] + sum(explainer.explain(table, i, 0))).toBeCloseTo(score, 12));
});
