import { expect, test } from 'vitest';
import { run } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { scratch } from './harness.js';
import job from './jobs/order-sensitive.js';

test("the job's total does depend on the order of its sum", async () => {
  const leftToRight = {
    ...job,
    reduce: Object.assign({}, job.reduce, { vector: (left, right) => [left, right].flat() }),
    update: class extends job.update {
      update(total, context) {
        const vector = total.vector.reduce((left, right) => left.map((value, i) => value + right[i]));
        return super.update({ ...total, vector }, context);
      }
    },
  };
  const [tree, chain] = await Promise.all([job, leftToRight].map((it) => runInProcess(it, { partitions: 13 })));
  expect(tree.result.tree).toBe('((((0 1) 2) ((4 5) (6 7))) ((9 (10 11)) 12))');
  expect(chain.result.order).toEqual(tree.result.order);
  expect(chain.resultHash).not.toBe(tree.resultHash);
});

const cleanRuns = {};
const cleanRun = (partitions) => (cleanRuns[partitions] ??= runInProcess(job, { partitions, seed: 7 }));

test.each([
  { partitions: 1, evaluators: 7, chunkBytes: 8 },
  { partitions: 1, evaluators: 1, fault: ['kill:task=0,at=map,call=2'] },
  { partitions: 6, evaluators: 2, chunkBytes: 40, fanOut: 1 },
  { partitions: 6, evaluators: 3, fault: ['throw:task=4,at=reduce,call=3'] },
  { partitions: 6, evaluators: 7, chunkBytes: 3, fanOut: 2 },
  { partitions: 13, evaluators: 1, chunkBytes: 16 },
  { partitions: 13, evaluators: 2, fault: ['kill:task=update,at=update,call=3'] },
  { partitions: 13, evaluators: 3, chunkBytes: 100, fanOut: 2, fault: ['kill:task=8,at=load'] },
  { partitions: 13, evaluators: 7, chunkBytes: 8, fanOut: 3, fault: ['kill:task=5,at=broadcast,call=2'] },
  { partitions: 784, evaluators: 1 },
  { partitions: 784, evaluators: 3, chunkBytes: 64, fanOut: 1, fault: ['kill:task=500,at=reduce,call=2'] },
  { partitions: 784, evaluators: 7, chunkBytes: 24, fanOut: 2 },
])('gives the hash of runInProcess with %j', async (options) => {
  const clean = await cleanRun(options.partitions);
  const { resultHash, counts } = await run(job, { ...options, seed: 7, spares: 0, home: scratch() });
  expect(counts.attempts).toBe(options.fault ? 2 : 1);
  expect(resultHash).toBe(clean.resultHash);
});
