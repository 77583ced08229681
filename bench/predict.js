// Applying a model to the table of csv.js. Each engine has fitted its own, to the table's first 100,000 rows.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { fromJSON } from 'imru/predict';
import { tableFile } from './csv.js';
import { CLI } from './imru/workloads.js';
import { PEER_NAMES, runPeer } from './peer.js';
import { short } from './statistics.js';

const TRAINING_ROWS = 100_000;
/** With more rows in other classes, a peer has done another piece of work. */
const SAME_CLASSES = 0.95;
/** How many rows are predicted one by one, after as many to warm up. */
const SINGLE_ROWS = 2000;

const imru = (...args) => promisify(execFile)(process.execPath, [CLI, ...args]);
const at = (name) => join(process.env.IMRU_HOME, `predict-${name}`);
const modelOf = (kind) => at(`${kind}.json`);
const linesOf = (file) => readFileSync(file, 'utf8').trimEnd().split('\n');
const peer = (step, kind, file, more) => runPeer('predict', step, { kind, file, model: at(`${kind}-peer`), ...more });

async function fit(kind) {
  if (existsSync(modelOf(kind))) return;
  await imru('train', kind, tableFile(TRAINING_ROWS), '--label', 'label', '--out', modelOf(kind));
  await peer('fit', kind, tableFile(TRAINING_ROWS));
}

function compareClasses() {
  const [ours, theirs] = [linesOf(at('ours.csv')), linesOf(at('theirs.csv'))];
  const same = ours.filter((line, i) => line[0] === theirs[i]?.[0]).length / Math.max(ours.length, theirs.length);
  if (same < SAME_CLASSES) throw new Error(`imru and its peer agree on only ${100 * same}% of the rows`);
}

export function csvToPredictions(kind) {
  return {
    id: `predict-${kind}`,
    title: `CSV of 1,000,000 × 32 to a file of predictions, ${kind === 'gbt' ? '100 trees' : kind}`,
    turns: 2,
    async open() {
      await fit(kind);
      tableFile();
    },
    contenders: {
      async imru() {
        const before = performance.now();
        await imru('predict', modelOf(kind), tableFile(), '--out', at('ours.csv'), '--threads', '2');
        return performance.now() - before;
      },
      async [PEER_NAMES[kind === 'gbt' ? 'xgboost' : 'sklearn']]() {
        const { seconds } = await peer('file', kind, tableFile(), { out: at('theirs.csv') });
        compareClasses();
        return 1000 * seconds;
      },
    },
  };
}

export function oneRow() {
  return {
    id: 'predict-row',
    title: 'One row of 32 numbers through 100 trees',
    counts: `${short(SINGLE_ROWS)} rows`,
    open: () => fit('gbt'),
    contenders: {
      imru() {
        const model = fromJSON(JSON.parse(readFileSync(modelOf('gbt'), 'utf8')), 'gbt');
        const [names, ...lines] = linesOf(tableFile(TRAINING_ROWS))
          .slice(0, 1 + 2 * SINGLE_ROWS)
          .map((line) => line.split(','));
        // As a service has them: each parsed from a request of its own.
        const rows = lines.map((cells) => JSON.parse(`{${names.map((name, j) => `"${name}":${cells[j]}`).join()}}`));
        for (const row of rows.splice(SINGLE_ROWS)) model.probabilities([row]);
        const before = performance.now();
        for (const row of rows) model.probabilities([row]);
        return (performance.now() - before) / SINGLE_ROWS;
      },
      [PEER_NAMES.xgboost]: async () =>
        1000 * (await peer('row', 'gbt', tableFile(TRAINING_ROWS), { rows: SINGLE_ROWS })).seconds,
    },
  };
}
