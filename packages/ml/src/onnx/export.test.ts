import { readFileSync } from 'node:fs';
import { InferenceSession, Tensor, env } from 'onnxruntime-web';
import { expect, test } from 'vitest';
import { toOnnx } from '#ml/onnx/export.js';
import { fromJSON } from '#predict';
import { TABLE_MODELS, rowsOf, treesModel } from '../../../../test/models.js';

env.wasm.numThreads = 1;
env.logLevel = 'fatal';

const stored = (kind) => JSON.parse(readFileSync(new URL(`../model/format-1/${kind}.json`, import.meta.url), 'utf8'));
const toDouble = (value) => (value instanceof Date ? value.getTime() / 1000 : (value ?? NaN));

async function runOnnx(model, rows) {
  const session = await InferenceSession.create(toOnnx(model), { logSeverityLevel: 4 });
  const feeds = session.inputMetadata.map(({ name, type }) => {
    const values = rows.map((row) => (type === 'string' ? (row[name] ?? '') : toDouble(row[name])));
    return [name, new Tensor(type, values, [rows.length, 1])];
  });
  return session.run(Object.fromEntries(feeds));
}

const largestGap = (ours, theirs) => ours.reduce((most, x, i) => Math.max(most, Math.abs(x - theirs[i])), 0);

async function expectAgreement(json, rows) {
  const model = fromJSON(json);
  const { prediction, probabilities } = await runOnnx(model, rows);
  const theirs = Array.from(prediction.data, (value) => (typeof value === 'bigint' ? Number(value) : value));
  expect(prediction.dims).toEqual([rows.length, 1]);
  if (model.classes || model.kind === 'kmeans') expect(theirs).toEqual(model.predict(rows));
  else expect(largestGap(model.predict(rows), theirs)).toBeLessThan(1e-8);
  expect(probabilities?.dims).toEqual(model.classes && [rows.length, model.classes.length]);
  if (model.classes) expect(largestGap(model.probabilities(rows).flat(), probabilities.data)).toBeLessThan(1e-12);
}

test.each(Object.entries(TABLE_MODELS))('ONNX Runtime agrees on every row: %s', (_, json) =>
  expectAgreement(json, rowsOf(2000)),
);

test('the month, weekday and hour are right at the ends of days, months and centuries', () => {
  const moments = ['1900-03-01', '1970-01-01', '2000-02-29', '2000-03-01', '2024-01-01', '2100-03-01', '2400-03-01'];
  const dates = moments.flatMap((day) => [-1, 0, 86_399_999].map((ms) => new Date(Date.parse(day) + ms)));
  const rows = dates.map((when) => ({ ...rowsOf(1)[0], when }));
  return expectAgreement(TABLE_MODELS.linear, rows);
});

test('a model with no trees gives its base', () => expectAgreement(treesModel({ count: 0 }), rowsOf(3)));

const whole = [
  { x: 4, y: 3, town: 'Ely' },
  { x: 0, y: 1.5, town: 'Rye' },
];

test.each(['linear', 'logistic', 'kmeans'])('a %s model of format 1 is exported', (kind) =>
  expectAgreement(stored(kind), whole),
);

test('a gap in a model that does not impute gives no answer', async () => {
  const rows = [whole[0], { ...whole[0], x: null }, { ...whole[0], town: null }];
  const { prediction } = await runOnnx(fromJSON(stored('linear')), rows);
  expect([...prediction.data]).toEqual([expect.closeTo(99 / 56, 12), NaN, NaN]);
  for (const kind of ['logistic', 'kmeans']) {
    await expect(runOnnx(fromJSON(stored(kind)), rows)).rejects.toThrow(/a row lacks a value/);
  }
});

const linearOf = (...features) => ({ ...stored('linear'), schema: undefined, features });

test("a column may be named as the graph's own tensors are", () =>
  expectAgreement(linearOf('_constant0', '_Concat0', 'probabilities'), [
    { _constant0: 1, _Concat0: 2, probabilities: 3 },
  ]));

test.each([
  ['als', stored('als'), /als looks up names/],
  ['pagerank', stored('pagerank'), /pagerank looks up names/],
  ['LIBSVM', linearOf('#1', '#2', '#3'), /numbered features of LIBSVM/],
  ['a column named as an output', linearOf('a', 'prediction', 'b'), /rename the column "prediction"/],
])('it refuses %s, with the reason', (_, json, reason) => {
  expect(() => toOnnx(fromJSON(json))).toThrow(reason);
});
