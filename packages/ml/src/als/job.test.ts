import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { runInProcess } from '#engine/testing.js';
import { als, loadModel } from '#ml';

async function train(data, params, options = {}) {
  const events = [];
  const { result } = await runInProcess(als, { data, params, ...options, onEvent: (event) => events.push(event) });
  const metrics = events.flatMap((event) => event.metrics ?? []);
  const log = JSON.stringify(events.filter(({ type }) => type !== 'round'));
  return { result, metrics, losses: metrics.map(({ loss }) => loss), log };
}

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const dot = (a, b) => a.reduce((total, x, j) => total + x * b[j], 0);
const chunks = (rows, count) =>
  Array.from({ length: count }, (_, i) => rows.slice((i * rows.length) / count, ((i + 1) * rows.length) / count));
const rmse = ({ users, items }, rows) =>
  Math.sqrt(rows.reduce((total, [u, i, r]) => total + (dot(users[u], items[i]) - r) ** 2, 0) / rows.length);
const rises = (losses) => losses.filter((loss, i) => loss > losses[i - 1]);

function plant(userCount, itemCount, rank, share, draw = () => 2 * random() - 1) {
  const [users, items] = [userCount, itemCount].map((length) =>
    Array.from({ length }, () => Array.from({ length: rank }, draw)),
  );
  const [seen, hidden] = [[], []];
  users.forEach((user, u) =>
    items.forEach((item, i) => (random() < share ? seen : hidden).push([`u${u}`, `i${i}`, dot(user, item)])),
  );
  return { seen, hidden };
}

const { seen, hidden } = plant(60, 50, 3, 0.4);
const SAMPLE = fileURLToPath(
  new URL('../../../../../shared/data/ratings/sample_movielens_ratings.txt', import.meta.url),
);

test.each([
  ['factors around 0', { seen, hidden }, 1],
  ['positive factors', plant(60, 50, 3, 0.4, random), 1],
  ['tiny ratings', plant(60, 50, 3, 0.4, () => (random() - 0.5) / 1000), 1e-7],
])('recovers a planted matrix with %s', async (_, matrix, scale) => {
  const { result, losses, log } = await train(chunks(matrix.seen, 3), { rank: 3 });
  expect(result.rows).toBe(matrix.seen.length);
  expect(rmse(result, matrix.hidden)).toBeLessThan(1e-4 * scale);
  expect(rises(losses)).toEqual([]);
  expect(log).toBe('[]');
});

test.each([{}, { l2: 1e-6 }, { l2: 0 }])('small half-seen matrices are all recovered with %j', async (params) => {
  seed = 7;
  for (let i = 0; i < 8; i++) {
    const matrix = plant(30, 20, 2, 0.5);
    const { result, losses, log } = await train([matrix.seen], { rank: 2, ...params });
    expect(rmse(result, matrix.hidden)).toBeLessThan(1e-3);
    expect(result.l2).toBeCloseTo(params.l2 ?? 0, 7);
    expect([rises(losses), log]).toEqual([[], '[]']);
  }
});

test('a factor a thousand times weaker than the others outlasts the warm-up', async () => {
  let drawn = 0;
  const matrix = plant(40, 30, 12, 1, () => (2 * random() - 1) * (drawn++ % 12 ? 1 : 0.03));
  const { result } = await train([matrix.seen], { rank: 12, l2: 0 });
  expect(result.rmse).toBeLessThan(1e-6);
});

test.for([{ rank: 2 }, { rank: 10 }, { rank: 5, l2: 0.01 }, { rank: 12, l2: 0, maxRounds: 10 }])(
  'the loss never rises on the sample ratings with %j',
  async (params, { skip }) => {
    skip(!existsSync(SAMPLE), 'needs ../shared/data');
    const { result, losses } = await train(undefined, { file: SAMPLE, ...params }, { partitions: 3 });
    expect(result.rows).toBe(1501);
    expect(losses.length).toBeGreaterThan(4);
    expect(rises(losses)).toEqual([]);
  },
);

test.each([1, 2, 3, 4, 7])('at rank %i the items minimise the stated loss, with a repeated rating', async (rank) => {
  const [rows, l2] = [[...seen, ['u0', seen[0][1], 5]], 0.05];
  const { result, losses } = await train(chunks(rows, 2), { rank, l2, tol: 0, maxRounds: 2 });
  const gradients = Object.fromEntries(Object.keys(result.items).map((item) => [item, Array(rank).fill(0)]));
  let loss = 0;
  for (const [u, i, rating] of rows) {
    const [user, item] = [result.users[u], result.items[i]];
    const error = dot(user, item) - rating;
    loss += error * error + l2 * (dot(user, user) + dot(item, item));
    user.forEach((x, j) => (gradients[i][j] += error * x + l2 * item[j]));
  }
  expect(losses).toHaveLength(2 * 2 + 1);
  expect(losses.at(-1)).toBeCloseTo(loss / rows.length, 12);
  expect(result.rmse).toBeCloseTo(rmse(result, rows), 12);
  expect(Math.max(...Object.values(gradients).flat().map(Math.abs))).toBeLessThan(1e-10);
});

test('the order of the rows and the partitions change only the rounding', async () => {
  const params = { rank: 3, maxRounds: 4 };
  const shuffled = seen.map((row) => [random(), row]).sort((a, b) => a[0] - b[0]);
  const data = [
    [],
    ...chunks(
      shuffled.map(([, row]) => row),
      4,
    ),
  ];
  const [{ result: ours }, { result: theirs }] = [await train([seen], params), await train(data, params)];
  for (const [name, row] of Object.entries(ours.users)) {
    expect(theirs.users[name]).toEqual(row.map((x) => expect.closeTo(x, 9)));
  }
});

test('equations too large for one round are solved in several', async () => {
  const rows = Array.from({ length: 2000 }, (_, i) => [i % 1000, i % 7, 1 + (i % 5)]);
  const params = { rank: 100, l2: 0.1, maxRounds: 1 };
  const [whole, split] = [await train([rows], params), await train(chunks(rows, 2), params)];
  expect([whole.losses.length, split.losses.length]).toEqual([3, 4]);
  expect(split.losses.at(-1)).toBeCloseTo(whole.losses.at(-1), 10);
  expect(rises(split.losses)).toEqual([]);
});

test('without a penalty, it fits users who have fewer ratings than factors', async () => {
  const rows = [
    ['__proto__', 1, 2],
    ['b', 1, 4],
    ['b', 2, 0],
  ];
  const { result } = await train([rows], { rank: 4, l2: 0 });
  expect(Object.keys(result.users)).toEqual(['__proto__', 'b']);
  expect(rmse(result, rows)).toBeLessThan(1e-9);
});

test('warns when it stops early, and goes on from there with init', async () => {
  // Both runs have the same warm-up, of one alternation.
  const params = { rank: 3, l2: 0.16, tol: 1e-9 };
  const early = await train([seen], { ...params, maxRounds: 2 });
  expect(early.log).toMatch(/stopped at --max-rounds 2 before it converged/);
  const [rest, whole] = [await train([seen], { ...params, init: early.result }), await train([seen], params)];
  expect(rest.result).toEqual(whole.result);
  await expect(train([seen], { rank: 2, init: early.result })).rejects.toThrow(/has rank 3/);
});

test('validate gives the held-out RMSE, with the mean for unknown names', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'imru-als-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [file, validate] = [join(folder, 'seen.csv'), join(folder, 'hidden.csv')];
  writeFileSync(file, seen.join('\n'));
  writeFileSync(validate, [...hidden, ['new', 'i0', 9]].join('\n'));
  const { result, metrics, log } = await train(undefined, { file, validate, rank: 2 }, { partitions: 3 });
  const squares = rmse(result, hidden) ** 2 * hidden.length + (9 - result.mean) ** 2;
  expect(metrics.at(-1).validationRmse).toBeCloseTo(Math.sqrt(squares / (hidden.length + 1)), 12);
  expect(log).toMatch(/1 of \d+ held-out rows have an unknown user or item/);
});

test('with biases it recovers a planted matrix that has them, and goes on from it', async () => {
  const shift = (rows) => rows.map(([u, i, rating]) => [u, i, 3 + (u.slice(1) % 5) / 4 - (i.slice(1) % 3) + rating]);
  const params = { rank: 3, biases: true };
  const { result, losses } = await train(chunks(shift(seen), 3), params);
  const { mean, userBiases, itemBiases } = result;
  const rest = shift(hidden).map(([u, i, rating]) => [u, i, rating - mean - userBiases[u] - itemBiases[i]]);
  expect(rmse(result, rest)).toBeLessThan(1e-4);
  expect(rises(losses)).toEqual([]);
  expect((await train([shift(seen)], { ...params, init: result })).metrics[0].rmse).toBeLessThan(1e-4);
  await expect(train([seen], { rank: 3, init: result })).rejects.toThrow(/has biases; add --biases/);
});

test('on very sparse ratings it says that the mean does better, and biases beat the mean', async () => {
  seed = 3;
  const rows = Array.from({ length: 5000 }, () => {
    const [user, item] = [Math.floor(2000 * random()), Math.floor(400 * random())];
    return [user, item, Math.round(1 + (user % 2) + (item % 2) + 2 * random())];
  });
  const folder = mkdtempSync(join(tmpdir(), 'imru-als-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const params = { file: join(folder, 'seen.csv'), validate: join(folder, 'hidden.csv'), rank: 5 };
  writeFileSync(params.file, rows.slice(1000).join('\n'));
  writeFileSync(params.validate, rows.slice(0, 1000).join('\n'));
  expect((await train(undefined, params)).log).toMatch(/no better than always answering the mean.*add --biases/);

  const { result, metrics, log } = await train(undefined, { ...params, biases: true }, { partitions: 3 });
  const { mean, users, items, userBiases, itemBiases } = result;
  const error = (predict) => Math.hypot(...rows.slice(0, 1000).map(([u, i, r]) => predict(u, i) - r)) / Math.sqrt(1000);
  const ours = error(
    (u, i) => mean + (userBiases[u] ?? 0) + (itemBiases[i] ?? 0) + (users[u] && items[i] ? dot(users[u], items[i]) : 0),
  );
  expect(metrics.at(-1).validationRmse).toBeCloseTo(ours, 12);
  expect(ours).toBeLessThan(0.87 * error(() => mean));
  expect(log).not.toMatch(/no better/);
});

test('holds out the same ratings on any partitions, and fits on all after its folds', async () => {
  const rows = [...seen, ...Array.from({ length: 20 }, (_, i) => [`once${i}`, 'i0', 0])];
  const params = { rank: 3, maxRounds: 5 };
  const [whole, split] = await Promise.all(
    [1, 3].map((count) => train(chunks(rows, count), { ...params, validateFraction: 0.25 })),
  );
  expect(whole.result.rows / rows.length).toBeCloseTo(0.75, 2);
  expect(Object.keys(whole.result.users).length).toBeLessThan(60 + 20);
  expect(split.metrics.at(-1).validationMae).toBeCloseTo(whole.metrics.at(-1).validationMae, 9);
  const folded = await train([rows], { ...params, folds: 3 });
  expect(folded.result.rows).toBe(rows.length);
  expect(folded.metrics.at(-1).validationR2).toBeGreaterThan(0.5);
});

test.each([
  [[[]], {}, /no rows/],
  [[[[1, 2]]], {}, /data\[0\]\[0\] must be \[user, item, rating\]/],
  [[[[1, 2, '3']]], {}, /data\[0\]\[0\]\[2\] must be a finite number/],
  [[[[1, 2, 1e200]]], {}, /too large/],
  [[seen], { rank: 0 }, /rank.*from 1 to/],
  [[seen], { validate: 'more.csv' }, /`validate` needs `file`/],
])('refuses case %#', async (data, params, message) => {
  await expect(train(data, { rank: 2, ...params })).rejects.toThrow(message);
});

test('a stored model predicts by name', () => {
  const model = loadModel(fileURLToPath(new URL('../model/format-1/als.json', import.meta.url)), 'als');
  const rows = [['ann', 7], { movieId: 8, userId: 'bob' }, { user: 'bob', item: '7' }, ['constructor', 7]];
  expect(model.predict(rows)).toEqual([1, 4, 2, 2.25].map((rating) => expect.closeTo(rating, 6)));
  expect(() => model.predict([{ userId: 'ann' }])).toThrow(/the item of rows\[0\] must be a name/);
});
