import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toOnnx } from '#ml/onnx/export.js';
import { fromJSON } from '#predict';
import { TABLE_MODELS, csvOf, rowsOf } from '../models.js';
import { imru, project, root } from './harness.js';

const stored = (kind) => readFileSync(join(root, `packages/ml/src/model/format-1/${kind}.json`), 'utf8');
const cellsOf = (csv) => csv.match(/.+/g).map((line) => line.split(','));

function predict(model, data, ...flags) {
  const cwd = project({ 'model.json': typeof model === 'string' ? model : JSON.stringify(model), 'rows.csv': data });
  return imru(['predict', 'model.json', 'rows.csv', ...flags], { cwd });
}

test('threads keep the order of the rows, and give the numbers of imru/predict', async () => {
  const json = TABLE_MODELS['gbt, three classes'];
  const rows = rowsOf(3000).map((row, id) => ({ ...row, id }));
  const { stdout } = await predict(json, csvOf(rows), '--keep', 'id', '--threads', '3');
  const model = fromJSON(json);
  const [predictions, probabilities] = [model.predict(rows), model.probabilities(rows)];
  const lines = rows.map(({ id }) => `${[id, predictions[id], ...probabilities[id]].join()}\n`);
  expect(stdout).toBe(`id,prediction,probability_a,probability_b,probability_c\n${lines.join('')}`);
});

test('large work shows its progress, and its contributions add up', async () => {
  const { stdout, stderr } = await predict(TABLE_MODELS['gbt, two classes'], csvOf(rowsOf(2000)), '--explain');
  expect(stderr).toMatch(/^2,000 of 2,000 rows \(100%\)$/m);
  const [header, ...lines] = cellsOf(stdout);
  const contributions = ['size', 'colour', 'when', 'town', 'price'].map((name) => `contribution_${name}`);
  expect(header).toEqual(['prediction', 'probability_0.5', 'probability_1.5', 'base', ...contributions]);
  expect(lines).toHaveLength(2000);
  for (const [, first, second, ...parts] of lines.map((cells) => cells.map(Number))) {
    expect(parts.reduce((a, b) => a + b)).toBeCloseTo(Math.log(second / first), 12);
  }
});

test('of the faults that threads find, the first is reported, and no file is left', async () => {
  const lines = Array.from({ length: 600 }, (_, i) => (i === 250 || i === 590 ? `oops${i},Ely\n` : '1,Ely\n'));
  const cwd = project({ 'model.json': stored('linear'), 'rows.csv': `x,town\n${lines.join('')}` });
  const { code, stderr } = await imru(['predict', 'model.json', 'rows.csv', '--threads=2', '--out=out.csv'], { cwd });
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(/line 252.*"oops250" is not a number/) });
  expect(existsSync(join(cwd, 'out.csv'))).toBe(false);
});

const SIGNS = { format: 1, kind: 'logistic', rows: 2, features: ['x'], classes: ['+', '-'], intercept: [0] };

test.each([
  [[], `"'=A1"`, `"'+"`, `"'-"`],
  [['--raw-text'], '=A1', '+', '-'],
])('kept cells are as written, also in a dropped row: %j', async (flags, formula, plus, minus) => {
  const data = 'id,x,prediction\n007,-1.50,=A1\n9007199254740993,NA,"a, ""b"""\n,1e3,\n';
  const model = { ...SIGNS, coefficients: [[1000]] };
  const { stdout, stderr } = await predict(model, data, '--keep', '1,x,prediction', '--drop-missing', ...flags);
  expect(stdout.split('\n')).toEqual([
    'id,x,prediction_kept,prediction,probability_+,probability_-',
    `007,-1.50,${formula},${plus},1,0`,
    '9007199254740993,NA,"a, ""b""",,,',
    `,1e3,,${minus},0,1`,
    '',
  ]);
  expect(stderr).toMatch(/is headed "prediction_kept".*empty prediction: 1/s);
});

test('an empty prediction is not a blank line', async () => {
  const { stdout } = await predict(stored('kmeans'), 'x,y\n1,1\n,1\n4,2\n', '--drop-missing');
  expect(stdout).toBe('cluster\n0\n""\n1\n');
});

test('three classes have contributions to the score of each', async () => {
  const model = { ...SIGNS, classes: ['a', 'b', 'c'], coefficients: [[1], [2], [-3]], intercept: [4, 5, 6] };
  const [header, line] = cellsOf((await predict(model, 'x\n10\n', '--explain')).stdout);
  expect(header.slice(4).join()).toBe('base_a,contribution_x_a,base_b,contribution_x_b,base_c,contribution_x_c');
  expect(line.slice(4).join()).toBe('4,10,5,20,6,-30');
});

test('export writes ONNX, or says why not', async () => {
  const cwd = project({ 'linear.json': stored('linear'), 'als.json': stored('als') });
  expect((await imru(['export', 'linear.json', '--onnx', 'a.onnx'], { cwd })).code).toBe(0);
  expect(readFileSync(join(cwd, 'a.onnx'))).toEqual(Buffer.from(toOnnx(fromJSON(JSON.parse(stored('linear'))))));
  const { code, stderr } = await imru(['export', 'als.json', '--onnx', 'b.onnx'], { cwd });
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(/cannot export .* looks up names/) });
  expect(existsSync(join(cwd, 'b.onnx'))).toBe(false);
});

test('a model that looks up names keeps columns too', async () => {
  const { stdout } = await predict(stored('als'), 'userId,movieId,note\ncy,7,007\n', '--keep', 'note');
  expect(stdout).toBe('note,user,item,prediction\n007,cy,7,2.25\n');
});
