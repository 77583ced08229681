import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { loadModel, saveModel } from '#ml';
import { scratch } from '../../../../test/functional/harness.js';

// These files are never rewritten: every later release must read them.
const stored = (kind) => fileURLToPath(new URL(`format-1/${kind}.json`, import.meta.url));

test.each(['kmeans', 'logistic', 'linear', 'pagerank', 'als'])(
  'a format-1 %s model loads, and survives being saved',
  async (kind) => {
    const { result, schema } = loadModel(stored(kind), kind);
    const path = join(scratch(), 'model.json');
    await saveModel(path, { kind, result, schema });
    expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(JSON.parse(readFileSync(stored(kind), 'utf8')));
  },
);

const rows = [
  { town: 'Ely', y: 3, x: 4, other: 'ignored' },
  { x: 0, y: 1.5, town: 'Ayr' },
];

test.each([
  ['kmeans', [1, 0]],
  ['logistic', ['high', 'low']],
  ['linear', [expect.closeTo(99 / 56, 12), expect.closeTo(13 / 14, 12)]],
])('%s matches columns by name, with or without its schema', async (kind, predictions) => {
  const model = loadModel(stored(kind));
  expect(model.predict(rows)).toEqual(predictions);
  expect(() => model.predict([{ y: 1, town: 'Ayr' }])).toThrow(/"?x"?/);
  const path = join(scratch(), 'model.json');
  await saveModel(path, { kind, result: model.result });
  expect(loadModel(path).predict(rows)).toEqual(predictions);
});

test('a sparse model keeps its index base', async () => {
  const path = join(scratch(), 'model.json');
  await saveModel(path, {
    kind: 'linear',
    result: { rows: 9, features: ['#1', '#2'], coefficients: [10, 1], intercept: 0 },
  });
  expect(loadModel(path).predict([{ 1: 3 }, { 2: 3, 7: 1 }, [1, 2]])).toEqual([30, 3, 12]);
});

const text = readFileSync(stored('logistic'), 'utf8');
const changed = (fields) => JSON.stringify({ ...JSON.parse(text), ...fields });

test.each([
  ['is cut short', text.slice(0, 100), /not a model file, or is cut short/],
  ['is other JSON', '[1]', /not a model file/],
  ['is newer', changed({ format: 3 }), /format 3, but this imru reads formats 1 and 2; upgrade/],
  ['has an unknown kind', changed({ kind: 'toString' }), /its kind is "toString"/],
  ['lacks a number', changed({ intercept: [null] }), /"intercept" must be a list/],
  ['lacks a coefficient', changed({ coefficients: [[1]] }), /must be 1 by 4/],
  ['has the schema of other features', changed({ features: ['a', 'b', 'c', 'd'] }), /"schema" and "features"/],
  ['has a broken schema', changed({ schema: null }), /"schema" and "features"/],
  ['is of another kind', readFileSync(stored('linear'), 'utf8'), /a linear model, where a logistic model is needed/],
])('refuses a file that %s', (_, content, message) => {
  const path = join(scratch(), 'model.json');
  writeFileSync(path, content);
  expect(() => loadModel(path, 'logistic')).toThrow(message);
});

test('saves nothing that it could not load', async () => {
  const folder = scratch();
  const result = { ...loadModel(stored('linear')).result, intercept: NaN };
  await expect(saveModel(join(folder, 'model.json'), { kind: 'linear', result })).rejects.toThrow(
    /"intercept" must be/,
  );
  expect(readdirSync(folder)).toEqual([]);
});

const plain = loadModel(stored('linear'));
const { columns } = plain.schema;
const codes = { ...plain.schema, codes: true, featureCount: 2 };
const prepared = (fields) => ({ ...plain.result, preparation: { columns, ...fields } });
const { result: als } = loadModel(stored('als'));

test.each([
  ['categories', 1, 'linear', prepared(), codes],
  ['categories, and no schema', 1, 'linear', prepared()],
  ['scaling', 2, 'linear', prepared({ centers: [1, 0, 0], scales: [2, 1, 1] }), codes],
  ['imputation', 2, 'linear', prepared({ gaps: true, columns: [{ name: 'x', fill: [1] }, columns[1]] })],
  ['its own missing words', 2, 'linear', prepared({ naValues: ['-1'] }), codes],
  ['text', 2, 'linear', prepared({ columns: [columns[0], { ...columns[1], text: true }] })],
  [
    'names that only look like categories',
    2,
    'linear',
    prepared({ columns: plain.result.features.map((name) => ({ name })) }),
  ],
  ['biases', 2, 'als', { ...als, userBiases: { ann: 0, bob: 1 }, itemBiases: { 7: 0, 8: 1 } }],
])('a model with %s has format %d', async (_, format, kind, result, schema) => {
  const path = join(scratch(), 'model.json');
  await saveModel(path, { kind, result, schema });
  const saved = JSON.parse(readFileSync(path, 'utf8'));
  expect(saved.format).toBe(format);
  if (format === 1) expect(saved.schema).toEqual(schema && plain.schema);
  expect(loadModel(path).result).toEqual(result);
});
