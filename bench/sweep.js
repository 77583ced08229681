// A grid of 20 penalties for logistic regression on a CSV file of 95 MB, as one command.
import { execFile } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLI } from './imru/workloads.js';
import { writeCsv } from './ml/generate.js';
import { PEER_NAMES, runPeer } from './peer.js';

const [ROWS, FEATURES, TOLERANCE] = [495_000, 20, 1e-6];
const PENALTIES = Array.from({ length: 20 }, (_, i) => Number((10 ** (i / 4 - 2)).toPrecision(3)));
/** A fit further than this from imru's is another piece of work, and its time says little. */
const SAME_OBJECTIVE = 1e-3;

export function logisticSweep() {
  const path = (name) => join(process.env.IMRU_HOME, name);
  const definition = {
    job: 'logistic',
    params: { file: 'sweep.csv', label: 'y', tol: TOLERANCE },
    objective: { metric: 'loss' },
    algorithm: 'grid',
    space: { l2: { values: PENALTIES } },
  };
  let objectives;
  const imru = async (parallelTrials) => {
    writeFileSync(path('sweep.json'), JSON.stringify({ ...definition, parallelTrials }));
    const before = performance.now();
    const args = [CLI, 'sweep', path('sweep.json'), '--evaluators', '2', '--json'];
    const { stdout } = await promisify(execFile)(process.execPath, args);
    const ms = performance.now() - before;
    objectives = JSON.parse(stdout).trials.map(({ value }) => value);
    return ms;
  };
  const peer = async (jobs) => {
    const settings = { file: path('sweep.csv'), l2: PENALTIES.join(), tol: TOLERANCE, jobs };
    const theirs = await runPeer('sweep', 'sklearn', settings);
    const unlike = theirs.objectives.filter((it, i) => Math.abs(it / objectives[i] - 1) > SAME_OBJECTIVE).length;
    return { ms: 1000 * theirs.seconds, remark: unlike > 0 ? `${unlike} fits end at another loss` : undefined };
  };
  return {
    id: 'sweep',
    title: 'Sweep of 20 logistic fits on a CSV of 95 MB',
    turns: 2,
    open: () => writeCsv(path('sweep.csv'), ROWS, FEATURES),
    close: () => rmSync(path('sweep.csv'), { force: true }),
    contenders: {
      imru: () => imru(1),
      'imru, 2 trials at once': () => imru(2),
      [PEER_NAMES.sklearn]: () => peer(1),
      [`${PEER_NAMES.sklearn}, 2 jobs`]: () => peer(2),
    },
  };
}
