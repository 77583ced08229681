import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resume, run } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { als, gbt, kmeans, linear, logistic } from '#ml';
import { sequence } from '../training.js';
import { imru, project } from './harness.js';

const random = sequence();
const ROWS = Array.from({ length: 240 }, (_, i) => {
  const [x, z] = [random(), random()];
  return { user: i % 12, item: Math.floor(i / 12), y: 3 * x + z * z, x, kind: x + z > 1.2 ? 'late' : 'fine' };
});
const csv = (rows) => `user,item,y,x,kind\n${rows.map((row) => Object.values(row).join()).join('\n')}\n`;
const FILES = { 'rows.csv': csv(ROWS) };
const TREES = { label: 'kind', columns: ['x'], trees: 4, depth: 2 };
const heldOut = (metrics) => Object.entries(metrics).filter(([name]) => name.startsWith('validation'));

test.each([
  ['linear', linear, { label: 'y', columns: ['x'] }],
  ['logistic', logistic, { label: 'kind', columns: ['x'] }],
  ['kmeans', kmeans, { k: 2, columns: ['x'] }],
  ['gbt', gbt, TREES],
  ['als', als, { rank: 1, label: 'y', biases: true, maxRounds: 3, tol: 0 }],
])("%s: folds give a plain run's model, and a fraction fits on the rest", async (_, job, own) => {
  const file = join(project(FILES), 'rows.csv');
  const fit = (more) => runInProcess(job, { params: { file, ...own, ...more }, partitions: 3 });
  const [plain, folded, cut] = [await fit(), await fit({ folds: 3 }), await fit({ validateFraction: 0.25 })];
  expect(folded.resultHash).toBe(plain.resultHash);
  expect(cut.result.rows).toBe(180);
  expect(heldOut(folded.metrics).map(([name]) => name)).toEqual(
    heldOut(cut.metrics).flatMap(([name]) => [name, `${name}Std`]),
  );
  expect(folded.metrics.validationLossStd).toBeGreaterThan(0);
});

test('held-out rows do not reach the fit, its imputation, its scaling or its class weights', async () => {
  const fit = (job, rows, params) =>
    runInProcess(job, { data: [rows.slice(0, 99), rows.slice(99)], params: { ...params, validateFraction: 0.25 } });
  // The category of a row that is not fitted has no coefficient.
  const named = ROWS.map(({ y }, id) => ({ id, y }));
  const { coefficients } = (await fit(linear, named, { label: 'y', oneHot: ['id'], l2: 1 })).result;
  expect(coefficients.filter((value) => value === 0)).toHaveLength(60);
  const spoiled = (fields) => ROWS.map((row, i) => (coefficients[i] === 0 ? { ...row, ...fields(i) } : row));

  const prepared = { columns: ['x'], impute: true, standardize: true };
  const wild = spoiled((i) => ({ x: i % 2 ? null : 1e6, y: -1e6, kind: 'late' }));
  for (const [job, rows, params] of [
    [linear, wild, { ...prepared, label: 'y' }],
    [logistic, wild, { ...prepared, label: 'kind', classWeight: 'balanced' }],
    [kmeans, wild, { ...prepared, k: 2 }],
    [gbt, spoiled(() => ({ kind: 'late' })), { ...TREES, classWeight: 'balanced' }],
  ]) {
    expect((await fit(job, rows, params)).result).toEqual((await fit(job, ROWS, params)).result);
  }
});

test('with a fold for each row, the loss is that of leaving each out, by the closed form', async () => {
  const rows = ROWS.slice(0, 20);
  const mean = (term) => rows.reduce((total, row) => total + term(row), 0) / rows.length;
  const [meanX, meanY] = [mean(({ x }) => x), mean(({ y }) => y)];
  const variance = mean(({ x }) => (x - meanX) ** 2);
  const slope = mean(({ x, y }) => (x - meanX) * (y - meanY)) / variance;
  const loss = mean(
    ({ x, y }) => ((y - meanY - slope * (x - meanX)) / (1 - (1 + (x - meanX) ** 2 / variance) / 20)) ** 2,
  );
  const data = [rows.slice(0, 7), rows.slice(7)];
  const { metrics } = await runInProcess(linear, { data, params: { label: 'y', columns: ['x'], folds: 20 } });
  expect(metrics.validationLoss).toBeCloseTo(loss, 10);
});

test('folds that stop early survive kills and a resume, with one model for any partitions', async () => {
  const home = project(FILES);
  const params = { file: join(home, 'rows.csv'), ...TREES, trees: 30, rate: 1, patience: 2, folds: 3 };
  const clean = await runInProcess(gbt, { params, partitions: 1 });
  expect(clean.result.rows).toBe(240);
  expect(clean.result.trees.length).toBeLessThan(20);

  const options = { home, evaluators: 2, spares: 0, checkpointIntervalMs: 0 };
  const call = Math.floor(clean.rounds / 3);
  const fault = `kill:task=1,at=map,call=${call},attempts=2`;
  const failed = await run(gbt, { ...options, params, partitions: 4, runId: 'r', maxRetries: 1, fault }).catch(
    ({ report }) => report,
  );
  expect(failed).toMatchObject({ error: { code: 'RETRIES_EXHAUSTED' }, counts: { failedEvaluators: 2 } });
  const resumed = await resume('r', options);
  expect([resumed.resultHash, resumed.rounds]).toEqual([clean.resultHash, clean.rounds]);
  expect(resumed.metrics).toEqual(clean.metrics);
});

test('train, resume and evaluate print one verdict, beside the baseline', async () => {
  const rows = ROWS.slice(0, 100);
  const late = rows.filter(({ kind }) => kind === 'late').length;
  const cwd = project({ ...FILES, 'new.csv': csv(rows) });
  const train =
    'train logistic rows.csv --label kind --columns x --validate new.csv --run-id r --out m.json --spares 0';
  const { stdout } = await imru(train.split(' '), { cwd });
  expect(stdout).toMatch(new RegExp(`validationAccuracy 0\\.\\d+ +baseline ${(100 - late) / 100}\n[^]*class, "fine"`));
  expect((await imru(['resume', 'r'], { cwd })).stdout).toBe(stdout);

  const evaluate = 'evaluate m.json new.csv --json --partitions 3 --fault kill:task=1,at=map';
  const { report, stderr } = await imru(evaluate.split(' '), { cwd });
  expect(stderr).toContain('1 failed evaluator');
  const { metrics } = JSON.parse(readFileSync(join(cwd, '.imru/runs/r/outcome.json'), 'utf8'));
  expect(report).toMatchObject({
    rows: 100,
    metrics: { logLoss: expect.closeTo(metrics.validationLoss, 9), auc: metrics.validationAuc },
  });
  const [fine, missed] = report.confusion.counts.map((counts) => counts.join(' +'));
  expect(stdout).toMatch(new RegExp(`predicted +fine +late\n +fine +${fine}\n +late +${missed}\n$`));
});
