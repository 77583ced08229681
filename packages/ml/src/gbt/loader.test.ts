import { join } from 'node:path';
import { expect, test } from 'vitest';
import { localContext } from '#data';
import { gbt } from '#ml';
import { takeRoom } from '#ml/gbt/room.js';
import { fromJSON } from '#predict';
import { shopCsv } from '../../../../test/plain-trees.js';
import { folderOf } from '../../../../test/table-files.js';
import { sequence, train } from '../../../../test/training.js';

const fileOf = (text, name = 'table.csv') => join(folderOf({ [name]: text }), name);
const fit = (params, options = {}) => train(gbt, undefined, params, options);

test('a raw table needs only its label', async () => {
  const [file, validate] = [fileOf(shopCsv(2000)), fileOf(shopCsv(500, 6))];
  const { result, log, metrics } = await fit({ file, validate, label: 'sales', exclude: ['size'], trees: 60 });
  expect(result.features).toEqual(['price', 'shop', 'day:time', 'day:month', 'day:weekday', 'day:hour', 'w']);
  expect(log).toMatch(/left out.*id/);
  // No model can do better than 3.7, for the noise and the gaps in the price. The mean gives 13.
  expect(metrics.at(-1).validationRmse).toBeLessThan(1.2 * 3.7);
  const ranked = result.features.toSorted(
    (a, b) => result.importance[result.features.indexOf(b)] - result.importance[result.features.indexOf(a)],
  );
  expect(ranked.slice(0, 3).toSorted()).toEqual(['day:weekday', 'price', 'shop']);
});

test('a table larger than the sample gives one model on 1, 5 and 16 partitions', async () => {
  const file = fileOf(shopCsv(36_000));
  const sampling = { rowFraction: 0.5, columnFraction: 0.7, validateFraction: 0.1, patience: 2, leaves: 9 };
  const params = { file, label: 'size', weight: 'w', exclude: ['sales'], trees: 3, ...sampling };
  const hashes = [];
  for (const partitions of [1, 5, 16]) hashes.push((await fit(params, { partitions })).resultHash);
  expect(new Set(hashes).size).toBe(1);
});

test('a partition of over a million rows overflows no bin', async () => {
  const file = fileOf(`x,y\n${'0,3\n'.repeat(1_100_000)}${'1,8\n'.repeat(1000)}`);
  const { result } = await fit({ file, label: 'y', task: 'regress', trees: 1, rate: 1, l2: 0 }, { partitions: 1 });
  const [{ value, cover }] = result.trees;
  expect(cover).toEqual([1_101_000, 1_100_000, 1000]);
  expect(value.slice(1).map((leaf) => result.base[0] + leaf)).toEqual([expect.closeTo(3, 5), expect.closeTo(8, 5)]);
});

test('runs that differ in their trees share a load, and two at once do not share their scores', async () => {
  const [file, loader] = [fileOf(shopCsv(100)), new gbt.data()];
  const partitionOf = async (more) => {
    const params = { file, label: 'sales', bins: 255, ...more };
    const context = { ...localContext(), params, random: sequence() };
    const partition = { descriptor: (await loader.plan(context))[0] };
    return { key: loader.key(partition, context), load: () => loader.load(partition, context) };
  };
  const { key, load } = await partitionOf({});
  expect((await partitionOf({ rate: 1, l2: 9, depth: 2, folds: 3 })).key).toEqual(key);
  expect((await partitionOf({ bins: 4 })).key).not.toEqual(key);

  const { stored, shape } = await load();
  const [first, second] = [takeRoom(stored, shape), takeRoom(stored, shape)];
  expect([first, second].map(({ scores }) => scores.buffer === stored.cells.buffer)).toEqual([true, false]);
  expect(second.stored).toEqual(stored);
  first.release();
  expect(takeRoom(stored, shape).scores.buffer === stored.cells.buffer).toBe(true);
});

test('init finds the columns of a file with no header', async () => {
  const params = { file: fileOf(shopCsv(200).replace(/^.*\n/, '')), label: '6', trees: 2 };
  const { result: init } = await fit(params);
  const [added, atOnce] = [await fit({ ...params, init }), await fit({ ...params, trees: 4 })];
  expect(added.result.trees.map(({ cover }) => cover)).toEqual(atOnce.result.trees.map(({ cover }) => cover));
});

test('of 50,000 categories the common ones are learnt', async () => {
  const common = Array.from({ length: 20_000 }, (_, i) => `common${i % 40},${i % 2 ? 10 : -10}`);
  const rare = Array.from({ length: 50_000 }, (_, i) => `rare${i},0`);
  const file = fileOf(`key,y\n${[...rare, ...common].join('\n')}\n`);
  const { result } = await fit({ file, label: 'y', trees: 2, rate: 1 }, { partitions: 3 });
  const predictions = fromJSON({ format: 1, kind: 'gbt', ...result }).predict(
    ['common0', 'common1', 'rare49999', 'unseen'].map((key) => ({ key })),
  );
  expect(predictions).toEqual([-10, 10, 0, 0].map((y) => expect.closeTo(y, 2)));
});

test('LIBSVM with a million features trains on the commonest', async () => {
  const random = sequence();
  const line = (_, i) => {
    const rare = Array.from({ length: 20 }, (__, j) => `${10 + 49_000 * j + Math.floor(49_000 * random())}:1`);
    return `${i % 2 ? '1 3:-2.5' : '-1'} ${rare.join(' ')} 1000000:1\n`;
  };
  const file = fileOf(Array.from({ length: 1500 }, line).join(''), 'wide.libsvm');
  const { result, log, metrics } = await fit({ file, validate: file, trees: 2 });
  expect(log).toMatch(/use the 21\d{3} commonest of 29\d{3} features/);
  expect([result.trees[0].feature[0], result.trees[0].threshold[0]]).toEqual([2, -1.25]);
  expect(metrics.at(-1).validationAccuracy).toBe(1);
});
