// From a CSV file to a converged model: 1,000,000 rows of 32 numbers around 16 centres, and a label that depends on them.
import { execFile } from 'node:child_process';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createRandom } from '#engine/random.js';
import { CLI } from './imru/workloads.js';
import { PEER_NAMES, runPeer } from './peer.js';
import { short } from './statistics.js';

const [ROWS, DIMS, K] = [1_000_000, 32, 16];
const CENTRE_SPREAD = 3;
const COLUMNS = Array.from({ length: DIMS }, (_, i) => `x${i}`);
const TOLERANCES = { kmeans: 1e-4, logistic: 1e-6 };
/** A fit further than this from imru's is another piece of work, and its time says little. */
const SAME_OBJECTIVE = 1e-3;

/** The table's file, which is written when first asked for. Fewer rows are the first of the whole table. */
export function tableFile(rows = ROWS) {
  const file = join(process.env.IMRU_HOME, `table-${rows}.csv`);
  if (!existsSync(file)) writeTable(file, rows);
  return file;
}

function writeTable(file, rows) {
  const random = createRandom(1, 0, 0);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const centres = Array.from({ length: K }, () => COLUMNS.map(() => CENTRE_SPREAD * normal()));
  const weights = COLUMNS.map(() => normal() / 10);
  const row = () => {
    const point = centres[Math.floor(K * random())].map((mean) => mean + normal());
    const margin = point.reduce((sum, x, i) => sum + x * weights[i], 0);
    return `${point.map((x) => Math.round(1e6 * x) / 1e6).join()},${Number(random() * (1 + Math.exp(-margin)) < 1)}\n`;
  };
  writeFileSync(file, `${COLUMNS.join()},label\n`);
  for (let done = 0; done < rows; done += 10_000) appendFileSync(file, Array.from({ length: 10_000 }, row).join(''));
}

async function train(algorithm, file) {
  const own = algorithm === 'kmeans' ? ['--k', K, '--columns', COLUMNS] : ['--label', 'label'];
  const flags = [...own, '--tol', TOLERANCES[algorithm], '--evaluators', 2, '--json'].map(String);
  const imru = async (...args) => JSON.parse((await promisify(execFile)(process.execPath, [CLI, ...args])).stdout);
  const before = performance.now();
  const { runId } = await imru('train', algorithm, file, ...flags);
  const ms = performance.now() - before;
  return { ms, objective: (await imru('status', runId, '--json')).metrics.loss };
}

export function csvToModel(algorithm) {
  let objective;
  const peer = async (engine) => {
    const variance = CENTRE_SPREAD * CENTRE_SPREAD + 1;
    const theirs = await runPeer('csv', engine, {
      algorithm,
      file: tableFile(),
      rows: ROWS,
      variance,
      tol: TOLERANCES[algorithm],
    });
    const isSame = Math.abs(theirs.objective / objective - 1) <= SAME_OBJECTIVE;
    const remark = isSame ? undefined : `loss ${short(100 * (theirs.objective / objective - 1))}% from imru's`;
    return { ms: 1000 * theirs.seconds, remark };
  };
  return {
    id: `csv-${algorithm}`,
    title: `CSV of that size to a converged model, ${algorithm === 'kmeans' ? 'k-means' : algorithm}`,
    turns: 2,
    open: () => tableFile(),
    contenders: {
      async imru() {
        const ours = await train(algorithm, tableFile());
        objective = ours.objective;
        return ours.ms;
      },
      [PEER_NAMES.mllib]: () => peer('mllib'),
      [PEER_NAMES.sklearn]: () => peer('sklearn'),
    },
  };
}
