import { expect, test } from 'vitest';
import { logistic } from '#ml';
import { objective } from '../../../../test/log-loss.js';
import { sequence, sparseOf, split, train } from '../../../../test/training.js';

const gumbel = (random) => -Math.log(-Math.log(random()));
const winner = (scores) => scores.indexOf(Math.max(...scores));

/** A rare class, and two columns of categories of which many have a few rows only. */
function rareCategories(count, sizes) {
  const random = sequence(3);
  const effects = Array.from({ length: sizes[0] + sizes[1] + 1 }, () => 2 * random() - 1);
  const rows = Array.from({ length: count }, () => {
    const [row, skew] = [effects.map(() => 0), random()];
    row[Math.floor(sizes[0] * random())] = row[sizes[0] + Math.floor(sizes[1] * skew * skew * skew)] = 1;
    return row.with(-1, 3000 * random());
  });
  const labels = rows.map((row) =>
    winner([gumbel(random), row.slice(0, -1).reduce((sum, x, j) => sum + x * effects[j], gumbel(random) - 2)]),
  );
  return { rows, labels };
}

/** Each column is nearly its neighbour, at another scale, and the labels follow from what differs. */
function correlated(count, dims, classes) {
  const random = sequence(4);
  const effects = Array.from({ length: classes }, () => Array.from({ length: dims }, () => random() - 0.5));
  const steps = Array.from({ length: count }, () => Array.from({ length: dims }, () => random() - 0.5));
  const rows = steps.map((row) => {
    let level = 100 * random();
    return row.map((step, j) => (level += step) * [1, 30, 1000][j % 3]);
  });
  const labels = steps.map((row) =>
    winner(effects.map((w) => row.reduce((sum, x, j) => sum + x * w[j], gumbel(random)))),
  );
  return { rows, labels };
}

test.each([
  ['rare categories in sparse rows', () => rareCategories(6000, [24, 120]), sparseOf, 0.1, 12],
  ['rare categories that a sample misses', () => rareCategories(6000, [24, 120]), (set) => set, 0.1, 25],
  ['810 weights on correlated, unscaled columns', () => correlated(1500, 80, 10), (set) => set, 1, 120],
  ['2,100 such weights, whose classes share a Hessian', () => correlated(1500, 69, 30), (set) => set, 1, 300],
])('converges with %s', async (_, make, form, l2, maxRounds) => {
  const set = make();
  const { result, log } = await train(logistic, split(set.rows, set.labels, 2).map(form), { l2, maxRounds });
  expect(log).toBe('');
  expect(objective(result, set, l2).slope).toBeLessThan(1e-4);
});

const fitWithoutPenalty = (pairs, form = (set) => set) =>
  train(logistic, [form({ rows: pairs.map((pair) => pair.slice(0, -1)), labels: pairs.map((pair) => pair.at(-1)) })], {
    l2: 0,
  });
// prettier-ignore
const mixed = [[0, 'a'], [0, 'b'], [1, 'a'], [1, 'b'], [1, 'b'], [-1, 'a'], [-1, 'b']];

// prettier-ignore
test.each([
  ['a category of one class', [[0, 'no'], [0, 'yes'], [0, 'no'], [1, 'yes'], [1, 'yes']], /such as those that have "(column1|#0)"/],
  ['the rows that lack a feature', [[1, 'no'], [1, 'yes'], [1, 'no'], [0, 'yes'], [0, 'yes']], /some classes or rows can/],
  ['one class of three', [...mixed, [5, 'c'], [6, 'c']], /some classes or rows can/],
  ['the rows off a line', [[1, 1, 'a'], [1, 1, 'b'], [2, 2, 'a'], [2, 2, 'b'], [3, 1, 'a'], [1, 4, 'b']], /some classes or rows can/],
])('warns that no minimum exists if %s can be separated', async (_, pairs, message) => {
  for (const form of [undefined, sparseOf]) {
    const { log, rounds } = await fitWithoutPenalty(pairs, form);
    expect(log).toMatch(message);
    expect(log).toMatch(/no minimum exists.*set --l2 above 0/);
    expect(rounds).toBeLessThan(50);
  }
});

// prettier-ignore
test.each([
  ['an outlier that is surely right', [...mixed, [1e6, 'b']]],
  ['a single row on the wrong side', [...Array.from({ length: 400 }, (_, i) => [i, i < 200 ? 'a' : 'b']), [198.9, 'b']]],
  ['a class that barely overlaps', [...mixed, [0.99, 'c'], [5, 'c'], [6, 'c']]],
  ['constant and repeated columns', mixed.map(([x, label]) => [x, x, 0, 3, label])],
])('gives no such warning for %s', async (_, pairs) => {
  expect((await fitWithoutPenalty(pairs)).log).toBe('');
});

test('a large model with separable categories is warned of, and stops soon', async () => {
  const { log, rounds } = await train(logistic, [sparseOf(rareCategories(1500, [24, 760]))], { l2: 0 });
  expect(log).toMatch(/such as those that have "#\d+"/);
  expect(rounds).toBeLessThan(150);
});
