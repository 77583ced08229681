// Scored rows that are hard on a metric. scikit-learn's answers for them are in packages/ml/src/metrics/metrics.test.ts.
import { createRandom } from '#engine/random.js';

const column = (rows, make) => Float64Array.from({ length: rows }, (_, i) => make(i));
const sigmoid = (score) => 1 / (1 + Math.exp(-score));

/** Two classes, in which `scoreOf` spoils or squeezes the true log-odds. */
function binary(rows, { shift = 0, scoreOf = (odds, _random) => odds, weighted = false, sorted = false }) {
  const random = createRandom(1, 0, 0);
  const odds = column(rows, () => 4 * (random() + random() - 1) + shift);
  if (sorted) odds.sort();
  const truths = odds.map((value) => Number(random() < sigmoid(value)));
  const weights = weighted ? column(rows, (i) => (i % 7 === 0 ? 0 : Math.exp(6 * random()))) : undefined;
  return { scores: odds.map((value) => scoreOf(value, random)), outputs: 1, truths, weights };
}

export const CLASS_CASES = {
  small: () => binary(500, { weighted: true }),
  ties: () => binary(200_000, { scoreOf: (odds, random) => (random() < 0.5 ? Math.round(odds) : odds) }),
  weights: () => binary(200_000, { weighted: true }),
  rare: () => binary(200_000, { shift: -9 }),
  sorted: () => binary(200_000, { shift: -3, sorted: true }),
  'near 0': () => binary(200_000, { shift: -4, scoreOf: (odds) => 20 * odds - 200 }),
  'near 1': () => binary(200_000, { scoreOf: (odds) => 2 * odds + 30 }),
  'near one value': () =>
    binary(200_000, { scoreOf: (odds, random) => (random() < 0.7 ? 0.3 + odds * 1e-11 : odds), weighted: true }),
  'five classes': () => {
    const random = createRandom(2, 0, 0);
    const truths = column(3000, () => Math.floor(4 * random() * random()));
    const scores = column(15_000, (i) => 3 * random() + Number(truths[Math.floor(i / 5)] === i % 5));
    return { scores, outputs: 5, truths, weights: column(3000, random) };
  },
};

function numbers(center, scale, weighted) {
  const random = createRandom(3, 0, 0);
  const labels = column(50_000, (i) => center + scale * (random() + i / 50_000));
  const predictions = labels.map((label) => label + scale * (random() - 0.4));
  return { labels, predictions, weights: weighted ? column(50_000, random) : undefined };
}

export const NUMBER_CASES = {
  plain: () => numbers(0, 10, false),
  weights: () => numbers(-5, 3, true),
  tiny: () => numbers(0, 1e-9, true),
  far: () => numbers(1e12, 100, false),
};
