// How training from files scales, in time and in memory. It needs Linux, and 1.2 GB of temporary disk.
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { writeCsv, writeLibsvm } from './ml/generate.js';
import { holds, markdownTable } from './table.js';

const MB = 1e6;
const DENSE = { rows: 5_250_000, features: 20 };
const SPARSE = { rows: 200_000, features: 1_000_000, entries: 25 };
const LIMITS = { dataShare: 1.5, bytesPerEvaluator: 150 * MB, driverGrowth: 1.25, timeGrowth: 12 };
const TREE_BYTES = { cell: 1.5, row: 40 };

const here = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const megabytes = (bytes) => Math.round(bytes / MB);

async function train(title, algorithm, file, rows, params) {
  console.error(`ml: ${title}`);
  const args = [here('ml/train.js'), algorithm, JSON.stringify({ file, ...params })];
  const figures = JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
  if (figures.rows !== rows) throw new Error(`${title}: trained on ${figures.rows} rows, not ${rows}`);
  if (figures.evaluatorBytes.includes(0)) throw new Error(`${title}: /proc gave no memory figure for an evaluator`);
  return { title, fileBytes: statSync(file).size, ...figures };
}

async function measure(folder) {
  const dense = (algorithm, rows, trees) => {
    const file = join(folder, `${rows}.csv`);
    if (!existsSync(file)) writeCsv(file, rows, DENSE.features);
    const title = `${algorithm}, CSV, ${DENSE.features} features${trees ? `, ${trees} trees` : ''}`;
    return train(title, algorithm, file, rows, { label: 'y', trees });
  };
  const small = await dense('logistic', DENSE.rows / 10);
  const large = await dense('logistic', DENSE.rows);
  const file = join(folder, 'sparse.svm');
  writeLibsvm(file, SPARSE.rows, SPARSE.features, SPARSE.entries);
  const sparse = await train('logistic, LIBSVM, a million features', 'logistic', file, SPARSE.rows, {});
  const parquet = here('../node_modules/vega-datasets/data/flights-3m.parquet');
  const flights = await train('linear, flights-3m.parquet', 'linear', parquet, 3_000_000, { label: 'delay' });
  return {
    small,
    large,
    sparse,
    flights,
    trees: await dense('gbt', DENSE.rows / 10, 100),
    moreRows: await dense('gbt', DENSE.rows, 100),
    moreTrees: await dense('gbt', DENSE.rows / 10, 1000),
    treeFlights: await train('gbt, flights-3m.parquet', 'gbt', parquet, 3_000_000, { label: 'delay' }),
  };
}

function limitsOf({ small, large, trees, moreRows, moreTrees }) {
  const numericBytes = DENSE.rows * (DENSE.features + 1) * 8;
  const allowed = LIMITS.dataShare * numericBytes + large.evaluatorBytes.length * LIMITS.bytesPerEvaluator;
  const treeBytes = DENSE.rows * (TREE_BYTES.cell * DENSE.features + TREE_BYTES.row);
  const allowedForTrees = treeBytes + moreRows.evaluatorBytes.length * LIMITS.bytesPerEvaluator;
  return [
    [
      `Evaluators' peak for ${megabytes(numericBytes)} MB of numbers, MB`,
      sum(large.evaluatorBytes) / MB,
      allowed / MB,
      0,
    ],
    [
      "Driver's peak for ten times the rows, as a multiple",
      large.driverBytes / small.driverBytes,
      LIMITS.driverGrowth,
      2,
    ],
    ['Time for ten times the rows, as a multiple', large.ms / small.ms, LIMITS.timeGrowth, 1],
    ["gbt: evaluators' peak, MB", sum(moreRows.evaluatorBytes) / MB, allowedForTrees / MB, 0],
    ['gbt: time for ten times the rows, as a multiple', moreRows.ms / trees.ms, LIMITS.timeGrowth, 1],
    ['gbt: time for ten times the trees, as a multiple', moreTrees.ms / trees.ms, LIMITS.timeGrowth, 1],
  ];
}

function rowOf({ title, rows, fileBytes, rounds, firstRoundMs, ms, driverBytes, evaluatorBytes }) {
  const seconds = [firstRoundMs, ms].map((time) => (time / 1000).toFixed(1));
  const memory = [megabytes(driverBytes), evaluatorBytes.map(megabytes).join(' + ')];
  return [title, rows.toLocaleString('en'), megabytes(fileBytes), rounds, ...seconds, ...memory];
}

/** A limit that is passed sets the exit code. */
export async function reportMl() {
  const folder = mkdtempSync(join(tmpdir(), 'bench-ml-'));
  const runs = await measure(folder).finally(() => rmSync(folder, { recursive: true }));
  const limits = limitsOf(runs).map(([title, measured, limit, digits]) => {
    if (measured > limit) process.exitCode = 1;
    return [title, measured.toFixed(digits), limit.toFixed(digits), holds(measured <= limit)];
  });
  const figures = ['First round, s>', 'Whole run, s>', 'Driver, MB>', 'Evaluators, MB>'];
  return [
    markdownTable(['Work', 'Rows>', 'File, MB>', 'Rounds>', ...figures], Object.values(runs).map(rowOf)),
    markdownTable(['Limit', 'Measured>', 'At most>', ''], limits),
  ].join('\n\n');
}
