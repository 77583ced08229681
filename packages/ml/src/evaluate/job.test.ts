import { join } from 'node:path';
import { expect, test } from 'vitest';
import { evaluate, saveModel } from '#ml';
import { project } from '../../../../test/functional/harness.js';
import { train } from '../../../../test/training.js';

async function judge(model, rows, params = {}, partitions = 3) {
  const folder = project({ 'rows.csv': rows });
  await saveModel(join(folder, 'm.json'), model);
  const files = { model: join(folder, 'm.json'), file: join(folder, 'rows.csv') };
  return train(evaluate, undefined, { ...files, ...params }, { partitions });
}

const closeTo = (metrics) =>
  Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, expect.closeTo(value, 12)]));

const linear = { kind: 'linear', result: { rows: 9, features: ['x'], coefficients: [2], intercept: 1 } };
const logistic = {
  kind: 'logistic',
  result: { rows: 9, features: ['x'], classes: ['no', 'yes'], coefficients: [[1]], intercept: [0] },
};
const als = {
  kind: 'als',
  result: { rows: 9, l2: 0, mean: 3, rmse: 0, users: { 1: [1], 2: [2] }, items: { 1: [3], 2: [1] } },
  schema: { columns: ['who', 'what'] },
};

test('numbers, with weights and a dropped row', async () => {
  const { result, log } = await judge(linear, 'w,y,x\n1,4,1\n3,3,2\n1,7,\n', {
    label: 'y',
    weight: 'w',
    dropMissing: true,
  });
  expect(result).toEqual({
    rows: 2,
    metrics: closeTo({ rmse: Math.sqrt(13 / 4), mae: 7 / 4, r2: 1 - 13 / 0.75 }),
    baseline: { answer: 3.25, metrics: closeTo({ rmse: Math.sqrt(0.75 / 4), mae: 1.5 / 4, r2: 0 }) },
  });
  expect(log).toMatch(/dropped 1 of 3 rows.*"x"/);
});

test("classes are the model's, though its schema has more", async () => {
  const schema = {
    format: 'csv',
    columns: [{ name: 'x' }],
    featureCount: 1,
    label: { name: 'y', classes: ['maybe', 'no', 'yes'] },
  };
  const { result } = await judge({ ...logistic, schema }, 'x,y\n-2,no\n1,no\n1,yes\n3,yes\n0,maybe\n');
  expect(result).toMatchObject({
    rows: 5,
    unknownRows: 1,
    metrics: closeTo({ accuracy: 3 / 5, auc: 3.5 / 4, averagePrecision: 1 / 2 + 1 / 3 }),
    confusion: {
      classes: ['no', 'yes'],
      counts: [
        [1, 1],
        [0, 2],
      ],
    },
  });
});

test('clusters', async () => {
  const model = {
    kind: 'kmeans',
    result: { rows: 2, features: ['x'], centers: [[0], [10]], sizes: [1, 1], inertia: 0 },
  };
  expect((await judge(model, 'x\n1\n8\n-2\n')).result).toEqual({ rows: 3, metrics: { loss: 3, inertia: 9 } });
  const weighted = await judge(model, 'x,w\n1,3\n8,1\n', { weight: 'w' });
  expect(weighted.result.metrics).toEqual({ loss: 7 / 4, inertia: 7 });
});

test.each([
  ['by the names of training', 'what,who,rating\n1,2,5\n2,1,1\n2,7,5\n'],
  ['with no header', '2,1,5\n1,2,1\n7,2,5\n'],
])('ratings, %s', async (_, rows) => {
  const { result, log } = await judge(als, rows);
  expect(result.metrics).toMatchObject(closeTo({ mae: 1, rmse: Math.sqrt(5 / 3) }));
  expect(log).toMatch(/1 of 3 rows have a user or an item that the model lacks/);
});

test.each([
  [
    logistic,
    'x,y\n1,yes.\n2,no.\n',
    { label: 'y' },
    /they are "yes\.", "no\.", and the model's classes are "no", "yes"/,
  ],
  [linear, 'x,y\n1,2\n', {}, /name it with --label/],
  [linear, 'x,y\n,2\n', { label: 'y', dropMissing: true }, /no usable rows/],
  [als, 'who,what,rating\n8,9,1\n', {}, /no row has a user and an item/],
  [{ kind: 'pagerank', result: { rows: 1, edges: 1, ranks: { a: 1 } } }, 'a,b\n', {}, /PageRank predicts nothing/],
])('what cannot be judged is refused, %#', async (model, rows, params, message) => {
  await expect(judge(model, rows, params)).rejects.toThrow(message);
});
