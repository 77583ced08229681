// How training from files scales, in time and in memory. It needs Linux, and 1.2 GB of temporary disk.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { writeCsv, writeLibsvm } from './ml/generate.js';

const MB = 1e6;
const DENSE = { rows: 5_250_000, features: 20 };
const SPARSE = { rows: 200_000, features: 1_000_000, entries: 25 };
const LIMITS = { dataShare: 1.5, bytesPerEvaluator: 150 * MB, driverGrowth: 1.25, timeGrowth: 12 };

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
  const dense = (rows) => {
    const file = join(folder, `${rows}.csv`);
    writeCsv(file, rows, DENSE.features);
    return train(`logistic, CSV, ${DENSE.features} features`, 'logistic', file, rows, { label: 'y' });
  };
  const small = await dense(DENSE.rows / 10);
  const large = await dense(DENSE.rows);
  const file = join(folder, 'sparse.svm');
  writeLibsvm(file, SPARSE.rows, SPARSE.features, SPARSE.entries);
  const sparse = await train('logistic, LIBSVM, a million features', 'logistic', file, SPARSE.rows, {});
  const parquet = here('../node_modules/vega-datasets/data/flights-3m.parquet');
  const flights = await train('linear, flights-3m.parquet', 'linear', parquet, 3_000_000, { label: 'delay' });
  return [small, large, sparse, flights];
}

function limitsOf(small, large) {
  const numericBytes = DENSE.rows * (DENSE.features + 1) * 8;
  const allowed = LIMITS.dataShare * numericBytes + large.evaluatorBytes.length * LIMITS.bytesPerEvaluator;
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
  ];
}

/** Prints the figures as Markdown. A limit that is passed sets the exit code. */
export async function printMl() {
  const folder = mkdtempSync(join(tmpdir(), 'bench-ml-'));
  const runs = await measure(folder).finally(() => rmSync(folder, { recursive: true }));
  const print = (cells) => console.log(`| ${cells.join(' | ')} |`);

  print(['Work', 'Rows', 'File, MB', 'Rounds', 'First round, s', 'Whole run, s', 'Driver, MB', 'Evaluators, MB']);
  print(['---', ...Array(7).fill('--:')]);
  for (const { title, rows, fileBytes, rounds, firstRoundMs, ms, driverBytes, evaluatorBytes } of runs) {
    const seconds = [firstRoundMs, ms].map((time) => (time / 1000).toFixed(1));
    const memory = [megabytes(driverBytes), evaluatorBytes.map(megabytes).join(' + ')];
    print([title, rows.toLocaleString('en'), megabytes(fileBytes), rounds, ...seconds, ...memory]);
  }

  console.log('\n| Limit | Measured | At most | |\n| --- | --: | --: | --- |');
  for (const [title, measured, limit, digits] of limitsOf(runs[0], runs[1])) {
    print([title, measured.toFixed(digits), limit.toFixed(digits), measured <= limit ? 'holds' : '**fails**']);
    if (measured > limit) process.exitCode = 1;
  }
}
