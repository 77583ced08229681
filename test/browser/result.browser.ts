import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { renderReport } from '#dashboard/report.js';
import { openFleet } from '#driver';
import { encodeValue } from '#engine/codec.js';
import * as ml from '#ml';
import { project, scratch } from '../functional/harness.js';
import { storeRun } from '../stored.js';
import { sequence } from '../training.js';
import { factOf, openDashboard, openPage } from './harness.js';

/** In the table, `strong` decides the labels, and `noise` has no part in them. */
function files() {
  const random = sequence(3);
  const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');
  const row = () => {
    const strong = random();
    return [strong, random(), 5 - 3 * strong + random() / 10, strong + random() / 2 > 0.9 ? 'yes' : 'no'].join();
  };
  return project({
    'table.csv': `strong,noise,amount,answer\n${lines(800, row)}`,
    'edges.txt': lines(70, (i) => `v${i} hub`),
    'ratings.csv': `user,item,rating\n${lines(400, (i) => `u${i % 20},i${Math.floor(i / 20)},${1 + ((i % 20) % 5)}`)}`,
  });
}

const rowsOf = async (page, name) => {
  const table = page.getByRole('table', { name });
  await table.waitFor();
  return table
    .locator('tbody tr')
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
};

test("every algorithm's model has its Result tab, also in a report and as older folders stored it", async () => {
  const cwd = files();
  const [home, file] = [join(cwd, '.imru'), join(cwd, 'table.csv')];
  const columns = ['strong', 'noise'];
  const trainings = {
    gbt: { file, columns, label: 'answer', trees: 5, validateFraction: 0.25 },
    logistic: { file, columns, label: 'answer', folds: 3 },
    linear: { file, columns, label: 'amount', folds: 2 },
    kmeans: { file, columns, k: 3 },
    pagerank: { file: join(cwd, 'edges.txt') },
    als: { file: join(cwd, 'ratings.csv'), rank: 2, l2: 0.1, validateFraction: 0.2 },
  };
  const reports = {};
  const fleet = await openFleet({ evaluators: 1, spares: 0 });
  try {
    for (const [runId, params] of Object.entries(trainings)) {
      reports[runId] = await fleet.run(ml[runId], { home, runId, params, partitions: 3 });
    }
  } finally {
    await fleet.close();
  }

  writeFileSync(join(cwd, 'gbt.html'), await renderReport(home, 'gbt'));
  const options = { offline: true, colorScheme: 'dark', viewport: { width: 380, height: 700 } };
  const { page: report } = await openPage(pathToFileURL(join(cwd, 'gbt.html')).href, options);
  await report.getByRole('link', { name: 'Result' }).click();
  const auc = String(Number(reports.gbt.metrics.validationAuc.toPrecision(5)));
  expect(await rowsOf(report, 'Held-out metrics')).toContainEqual(['validationAuc', auc, '0.5']);
  const [[, ...no], [, ...yes]] = (await rowsOf(report, 'Confusion table')).map((cells) => cells.map(Number));
  expect([no[0] + no[1] + yes[0] + yes[1], (no[0] + yes[1]) / 200]).toEqual([
    200,
    reports.gbt.metrics.validationAccuracy,
  ]);
  expect((await rowsOf(report, 'Importances')).map(([name]) => name)).toEqual(columns);
  expect(await report.getByRole('img', { name: 'ROC curve' }).locator('polyline').count()).toBe(1);
  expect(await report.evaluate(() => document.documentElement.scrollWidth)).toBe(380);

  const { page } = await openDashboard(cwd);
  const open = async (runId) => {
    await page.evaluate((hash) => (location.hash = hash), `#/runs/${runId}/result`);
    await page.getByText(`resume ${runId} --out`).waitFor();
  };
  await open('logistic');
  expect(await page.getByRole('img', { name: 'ROC curve' }).locator('polyline').count()).toBe(3);
  expect((await rowsOf(page, 'Held-out metrics'))[0][1]).toMatch(/^0\.\d+ ±\s0\.\d+$/);
  await page.getByText('They give the log-odds of yes against no.').waitFor();
  await open('linear');
  const coefficients = (await rowsOf(page, 'Coefficients')).map(([name, value]) => [name, Math.round(value) + 0]);
  expect(coefficients).toEqual([
    ['strong', -3],
    ['noise', 0],
    ['(intercept)', 5],
  ]);
  const dots = await page
    .getByRole('img', { name: 'Predicted against true values' })
    .locator('circle')
    .allTextContents();
  const errors = dots.map((text) => text.match(/[\d.]+/g).reduce((truth, predicted) => Math.abs(truth - predicted)));
  expect([errors.length, Math.max(...errors) < 0.06]).toEqual([500, true]);
  await open('kmeans');
  const sizes = (await rowsOf(page, 'Cluster sizes')).map(([, size]) => Number(size));
  expect(sizes).toEqual(reports.kmeans.result.sizes.toSorted((a, b) => b - a));
  await open('pagerank');
  expect((await rowsOf(page, 'Ranks'))[0][0]).toBe('hub');
  await page.getByText('These are the 50 highest of 71 vertices.').waitFor();
  await open('als');
  expect([await factOf(page, 'Users'), await page.locator('circle').count()]).toEqual(['20', 80]);

  const forget = (runId, ...fields) => {
    const path = join(home, 'runs', runId, 'events.jsonl');
    const without = (line) =>
      JSON.stringify(JSON.parse(line), (key, value) => (fields.includes(key) ? undefined : value));
    writeFileSync(path, readFileSync(path, 'utf8').replace(/.+/g, without));
  };
  forget('gbt', 'rocs');
  await open('gbt');
  await page.getByText('An older imru stored this run, without its ROC curve.').waitFor();
  expect(await rowsOf(page, 'Confusion table')).toHaveLength(2);
  forget('linear', 'result');
  await open('linear');
  await page.getByText('An older imru stored this run, without a baseline').waitFor();
  expect((await rowsOf(page, 'Held-out metrics'))[0][2]).toBe('–');
});

test("any other job's value is shown once there is one, cut to size, though the job has an algorithm's name", async () => {
  const cwd = scratch();
  const { folder, release } = await storeRun(cwd, 'r', { status: 'running', job: 'kmeans', algorithm: null });
  await storeRun(cwd, 'failed', { status: 'failed' });
  const { page } = await openDashboard(cwd, '/runs/r/result');
  await page.getByRole('heading', { name: 'No result yet' }).waitFor();
  await folder.writeResult(encodeValue({ word: '<img src=x>', weights: new Float64Array(1e6) }, 'result'));
  folder.writeOutcome({ status: 'succeeded' });
  release();
  await page.getByText('cut to size').waitFor();
  expect(await page.locator('pre').textContent()).toMatch(/^\{\n {2}word: '<img src=x>',\n.{0,500}999950 more items/s);
  await page.evaluate(() => (location.hash = '#/runs/failed/result'));
  await page.getByText('Only a run that has succeeded has one.').waitFor();
});
