// Boosted trees written out plainly, with doubles and no histograms, and tables to try them on.
import { sequence } from './training.js';

const total = (rows, of) => rows.reduce((sum, row) => sum + of(row), 0);

function bestSplit(rows, { l2, minLeafRows }) {
  const score = (side) => total(side, (row) => row.g) ** 2 / (total(side, (row) => row.h) + l2);
  let best;
  for (const j of rows[0].x.keys()) {
    for (const edge of new Set(rows.flatMap(({ x }) => x[j] ?? []))) {
      for (const gapsLeft of [false, true]) {
        const goesLeft = ({ x }) => (x[j] === null ? gapsLeft : x[j] <= edge);
        const sides = [rows.filter(goesLeft), rows.filter((row) => !goesLeft(row))];
        if (sides.some((side) => side.length < minLeafRows)) continue;
        const gain = score(sides[0]) + score(sides[1]) - score(rows);
        if (gain > (best?.gain ?? 0)) best = { gain, sides };
      }
    }
  }
  return best;
}

function leavesOf(all, params) {
  const leafOf = (rows, depth) => ({ rows, depth, split: depth < params.depth ? bestSplit(rows, params) : undefined });
  const leaves = [leafOf(all, 0)];
  while (leaves.length < (params.leaves ?? Infinity)) {
    const [best] = leaves.filter(({ split }) => split).toSorted((a, b) => b.split.gain - a.split.gain);
    if (!best) break;
    leaves.splice(leaves.indexOf(best), 1, ...best.split.sides.map((side) => leafOf(side, best.depth + 1)));
  }
  return leaves.map(({ rows }) => rows);
}

/** The raw scores of the training rows. `classes` is 0 for numbers. */
export function plainScores({ rows: features, labels, weights }, classes, params) {
  const rows = features.map((x, i) => ({ x, y: labels[i], w: weights[i] }));
  const mean = (of) => total(rows, (row) => row.w * of(row)) / total(rows, (row) => row.w);
  const logs = Array.from({ length: classes }, (_, k) => Math.log(mean(({ y }) => Number(y === k))));
  const base = classes === 0 ? [mean(({ y }) => y)] : classes === 2 ? [logs[1] - logs[0]] : logs;
  const slopes = ({ y, scores }, k) => {
    if (classes === 0) return [scores[0] - y, 1];
    const odds = (classes === 2 ? [0, scores[0]] : scores).map(Math.exp);
    const own = classes === 2 ? 1 : k;
    const p = odds[own] / total(odds, (odd) => odd);
    return [p - Number(y === own), p * (1 - p) * (classes === 2 ? 1 : classes / (classes - 1))];
  };
  for (const row of rows) row.scores = [...base];
  for (let tree = 0; tree < params.trees; tree++) {
    const byOutput = base.map((_, k) =>
      rows.map((row) => ({ ...row, g: row.w * slopes(row, k)[0], h: row.w * slopes(row, k)[1] })),
    );
    byOutput.forEach((own, k) => {
      for (const leaf of leavesOf(own, params)) {
        const step = (params.rate * total(leaf, (row) => row.g)) / (total(leaf, (row) => row.h) + params.l2);
        for (const row of leaf) row.scores[k] -= step;
      }
    });
  }
  return rows.flatMap(({ scores }) => scores);
}

/** Rows of few different numbers, with zeros and perhaps gaps. Uneven weights keep any two splits from tying. */
export function plantedRows(count, classes, { width = 5, gaps = 0.1 } = {}) {
  const random = sequence(3);
  const cell = () => (random() < gaps ? null : random() < 0.3 ? 0 : Math.floor(20 * random()) / 2 - 3);
  const rows = Array.from({ length: count }, () => Array.from({ length: width }, cell));
  const signal = (x) => (x[0] ?? 5) * (x[1] ?? -2) + 3 * Math.sin(x.at(-1) ?? 1) + 6 * random();
  const labels = rows
    .map(signal)
    .map((y) => (classes === 0 ? y : Math.min(classes - 1, Math.max(0, Math.floor(y / 3)))));
  return { rows, labels, weights: rows.map(() => 0.5 + random()) };
}

/** A raw table: numbers with gaps, a category, a date, an id, a weight and two labels, one of which has gaps. */
export function shopCsv(count, seed = 5) {
  const random = sequence(seed);
  const lines = Array.from({ length: count }, (_, i) => {
    const [price, shop, day] = [100 * random(), Math.floor(12 * random()), Math.floor(700 * random())];
    const when = new Date(Date.UTC(2023, 0, 1 + day));
    const sales = 50 - price / 4 + 10 * (shop % 3) + (when.getUTCDay() === 6 ? 20 : 0) + 10 * random();
    const cells = [random() < 0.1 ? '' : price.toFixed(3), `shop ${shop}`, when.toISOString().slice(0, 10)];
    const size = random() < 0.01 ? '' : ['low', 'middle', 'top'][Number(sales > 45) + Number(sales > 62)];
    return [`r${i}`, ...cells, (0.1 + random()).toFixed(3), sales.toFixed(3), size].join();
  });
  return `id,price,shop,day,w,sales,size\n${lines.join('\n')}\n`;
}
