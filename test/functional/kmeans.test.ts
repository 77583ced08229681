import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { run } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { kmeans } from '#ml';

const inRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'imru-kmeans-'));
afterAll(() => rmSync(home, { recursive: true, force: true }));

function node(script, ...args) {
  const env = { ...process.env, IMRU_HOME: home };
  return spawnSync(process.execPath, [inRoot(script), ...args], { cwd: home, env, encoding: 'utf8', timeout: 100_000 });
}

test('the zip codes give one hash on 1 and 3 evaluators, through kills in the start and in Lloyd rounds', async () => {
  const params = {
    file: inRoot('node_modules/vega-datasets/data/zipcodes.csv'),
    columns: ['latitude', 'longitude'],
    k: 12,
    tol: 0,
  };
  const clean = await runInProcess(kmeans, { params });
  expect(clean.result.rows).toBe(42_049);
  expect(clean.counts.startedTasks).toBe(8 + 1);
  expect((await run(kmeans, { params, home, evaluators: 1 })).resultHash).toBe(clean.resultHash);
  for (const call of [3, 9]) {
    const killed = await run(kmeans, { params, home, evaluators: 3, fault: [`kill:task=4,at=map,call=${call}`] });
    expect(killed.counts.failedEvaluators).toBe(1);
    expect(killed.resultHash).toBe(clean.resultHash);
  }
});

test('data in memory gives the same bits across processes', async () => {
  const data = [0, 1, 2].map((part) => Array.from({ length: 50 }, (_, i) => [Math.sin(i + 50 * part), i % 7]));
  const options = { params: { k: 4 }, data };
  const { result } = await run(kmeans, { ...options, home, evaluators: 2 });
  expect(result).toEqual((await runInProcess(kmeans, options)).result);
});

test('the zip-code example recovers to the same hash', () => {
  const { status, stdout, stderr } = node('examples/zip-codes.js');
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/42049 rows[^]*FAILURE[^]*recovered after round 4[^]*The hashes are equal/);
});

function train(text, ...flags) {
  writeFileSync(join(home, 'points.csv'), text);
  return node('packages/cli/bin/imru.js', 'train', 'kmeans', 'points.csv', ...flags);
}

const POINTS = 'name;x;y\na;0;0\nb;1;0,5\nc;10;10\nd;12;10\n';

test('train prints the centres, and names what it left out', () => {
  const { status, stdout, stderr } = train(POINTS, '--k', '2');
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/cluster +size +x +y\n/);
  expect(stdout).toMatch(/2 +0.5 +0.25\n/);
  expect(stderr).toMatch(/left out .*name/);
});

test('train takes its own flags and those of run', () => {
  const flags = ['--k', '1', '--columns', 'Y,x', '--drop-missing', '--partitions', '3', '--evaluators', '2', '--json'];
  const { stdout, stderr } = train(`${POINTS}e;NA;1\n`, ...flags);
  const { result, counts } = JSON.parse(stdout);
  expect(result).toEqual({ rows: 4, features: ['y', 'x'], centers: [[5.125, 5.75]], sizes: [4], inertia: 207.9375 });
  expect(counts.startedTasks).toBe(3 + 1);
  expect(stderr).toMatch(/dropped 1 of 5 rows/);
});

test.each([
  [`${POINTS}e;oops;1\n`, '2', /line 6, column "x"/],
  [POINTS, '5', /only 4 rows/],
  ['', '2', /is empty/],
])('train exits 2 on %j with --k %s, and does not retry', (text, k, message) => {
  const { status, stdout } = train(text, '--k', k, '--json');
  const { error, counts } = JSON.parse(stdout);
  expect(status).toBe(2);
  expect(error.message).toMatch(message);
  expect(counts.attempts).toBeLessThanOrEqual(1);
});
