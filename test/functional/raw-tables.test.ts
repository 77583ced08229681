import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kmeans, linear, logistic } from '#ml';
import { SHOP_PARAMS, csvOf, shops } from '../shops.js';
import { train } from '../training.js';
import { project } from './harness.js';
import { watchFleet } from './watched-fleet.js';

const rows = shops(300, 40);

test.each([
  ['linear', linear, { label: 'sales', l2: 1 }, { l2: 9 }],
  ['logistic', logistic, { label: 'size', classWeight: 'balanced' }, { l2: 9 }],
  ['kmeans', kmeans, { k: 4 }, { k: 7 }],
])('%s on a raw table gives one hash on 1 and 3 evaluators with a kill', async (_, job, own, change) => {
  const file = join(project({ 'shops.csv': csvOf(rows) }), 'shops.csv');
  const params = { ...SHOP_PARAMS, ...own, validateFraction: 0.2 };
  const options = { params: { ...params, file }, partitions: 4 };
  const { fleet } = await watchFleet({ evaluators: 3 });
  // It leaves the loaded rows behind, which must show nothing of its split, scales or model.
  await fleet.run(job, { ...options, params: { ...options.params, ...change, validateFraction: 0.5 }, evaluators: 1 });
  const clean = await fleet.run(job, { ...options, evaluators: 1 });
  const fault = ['kill:task=2,at=map,call=5'];
  const killed = await fleet.run(job, { ...options, fault });
  expect(killed.counts.failedEvaluators).toBe(1);
  expect([clean.result.rows, killed.resultHash]).toEqual([240, clean.resultHash]);

  const data = [rows.slice(0, 5), [], rows.slice(5, 100), rows.slice(100)];
  const inMemory = await fleet.run(job, { params, data, fault });
  expect(inMemory.counts.failedEvaluators).toBe(1);
  expect(inMemory.resultHash).toBe((await train(job, data, params)).resultHash);
});
