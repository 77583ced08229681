// From a Parquet file of 1,000,000 rows and 28 numbers to a saved model of 100 trees of depth 6.
import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLI } from './imru/workloads.js';
import { PEER_NAMES, runPeer } from './peer.js';

/** A model further than this from imru's is another piece of work, and its time says little. */
const SAME_AUC = 0.002;

const imru = async (...args) =>
  JSON.parse((await promisify(execFile)(process.execPath, [CLI, ...args, '--json'])).stdout);

export function boostedTrees() {
  const inHome = (name) => join(process.env.IMRU_HOME, name);
  const files = () => ({ file: inHome('trees.parquet'), heldout: inHome('trees-held-out.parquet') });
  const aucs = new Map();
  const peer = (engine) => async () => {
    const { seconds, auc } = await runPeer('trees', engine, files());
    aucs.set(PEER_NAMES[engine], auc);
    return 1000 * seconds;
  };
  return {
    id: 'trees',
    title: 'Parquet of 1,000,000 × 28 to a saved model, 100 trees',
    open: () => runPeer('trees', 'write', files()),
    close() {
      for (const file of Object.values(files())) rmSync(file, { force: true });
      const unlike = (auc) => (Math.abs(auc - aucs.get('imru')) > SAME_AUC ? ' (not the same)' : '');
      console.log(
        `Held-out AUC: ${[...aucs].map(([name, auc]) => `${name} ${auc.toFixed(4)}${unlike(auc)}`).join(', ')}.`,
      );
    },
    contenders: {
      async imru() {
        const [{ file, heldout }, model] = [files(), inHome('trees.json')];
        const before = performance.now();
        await imru('train', 'gbt', file, '--label', 'label', '--evaluators', '2', '--out', model);
        const ms = performance.now() - before;
        aucs.set('imru', (await imru('evaluate', model, heldout)).metrics.auc);
        return ms;
      },
      ...Object.fromEntries(['xgboost', 'lightgbm', 'mllib'].map((engine) => [PEER_NAMES[engine], peer(engine)])),
    },
  };
}
