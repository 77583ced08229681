import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resume, run } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { gbt, loadModel } from '#ml';
import { shopCsv } from '../plain-trees.js';
import { imru, project } from './harness.js';
import { watchFleet } from './watched-fleet.js';

const SAMPLING = { label: 'size', weight: 'w', rowFraction: 0.6, columnFraction: 0.7, validateFraction: 0.2 };

function shop(more = {}) {
  const cwd = project({ 'shop.csv': shopCsv(1500) });
  const params = { file: join(cwd, 'shop.csv'), exclude: ['sales'], ...SAMPLING, ...more };
  return { cwd, params, options: { params, home: join(cwd, '.imru'), spares: 0, checkpointIntervalMs: 0 } };
}

test('one model on any evaluators and partitions, through a kill in mid-tree and through a resume', async () => {
  const { params, options } = shop({ trees: 16, patience: 16 });
  const { resultHash, rounds } = await runInProcess(gbt, { params, partitions: 1 });
  const call = 6 * 14 + 2;
  expect(rounds).toBeGreaterThan(call);
  const restarts = [];
  const onEvent = (event) => event.type === 'attempt' && restarts.push(event.afterRound);

  const fault = [`kill:task=0,at=map,call=${call}`];
  const killed = await run(gbt, { ...options, evaluators: 3, partitions: 5, fault, onEvent });
  expect([killed.counts.failedEvaluators, killed.resultHash]).toEqual([1, resultHash]);

  const stopped = run(gbt, { ...options, evaluators: 1, partitions: 16, runId: 'r', maxRetries: 0, fault });
  await expect(stopped).rejects.toMatchObject({ code: 'RETRIES_EXHAUSTED' });
  expect((await resume('r', { home: options.home, evaluators: 1, spares: 0, onEvent })).resultHash).toBe(resultHash);
  // Neither started again.
  expect(restarts.map((round) => round > 0)).toEqual([false, true, true]);
});

test('a run on a fleet, in the room that another left, gives the model of that run alone', async () => {
  const { params } = shop({ trees: 3 });
  const { fleet } = await watchFleet({ evaluators: 1 });
  for (const change of [{}, { rate: 0.5, depth: 2 }, { l2: 9, validateFraction: 0.5 }, { bins: 8 }]) {
    const options = { params: { ...params, ...change }, partitions: 2 };
    expect((await fleet.run(gbt, options)).resultHash).toBe((await runInProcess(gbt, options)).resultHash);
  }
});

test('it passes imru check', async () => {
  const { cwd, params } = shop({ trees: 3, depth: 3, patience: 2 });
  const settings = Object.entries(params).flatMap(([name, value]) => [
    '--set',
    `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
  ]);
  const { report } = await imru(['check', 'gbt', ...settings, '--partitions', '2', '--json'], { cwd });
  expect(report).toMatchObject({ status: 'passed', finished: true });
});

test('the command summarizes a model, saves it, and adds trees to it', async () => {
  const { cwd } = shop();
  const train = (...flags) => imru(['train', 'gbt', 'shop.csv', '--label', 'size', '--trees', '4', ...flags], { cwd });
  const { stdout, stderr } = await train('--validate-fraction', '0.2', '--out', 'a.json');
  expect(stderr).toMatch(/3 classes[^]*dropped \d+ of 1500 rows/);
  expect(stdout).toMatch(
    /column +share of gain\n +sales +\d+\.\d%\n[^]* day [^]*12 trees, 3 classes\n[^]*validationAccuracy/,
  );
  expect((await train('--init', 'a.json', '--out', 'b.json')).code).toBe(0);
  const model = loadModel(join(cwd, 'b.json'), 'gbt');
  expect(model.result.trees).toHaveLength(24);
  expect(model.predict([{ sales: 20 }, { sales: 55, shop: 'new' }, { sales: 90 }])).toEqual(['low', 'middle', 'top']);
});
