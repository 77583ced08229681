// From a Parquet file of 1,000,000 rows and 28 numbers to a saved model of trees of depth 6.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLI } from './imru/workloads.js';
import { PEER_NAMES, runPeer } from './peer.js';

/** A model further than this from imru's is another piece of work, and its time says little. */
const SAME_AUC = 0.002;

const imru = async (...args) =>
  JSON.parse((await promisify(execFile)(process.execPath, [CLI, ...args, '--json'])).stdout);

export function boostedTrees(id, trees, peers, headline) {
  const inHome = (name) => join(process.env.IMRU_HOME, name);
  const files = () => ({ file: inHome('trees.parquet'), heldout: inHome('trees-held-out.parquet') });
  let ourAuc;
  const withAuc = (ms, auc) => ({
    ms,
    remark: `AUC ${auc.toFixed(4)}${Math.abs(auc - ourAuc) > SAME_AUC ? ', not the same' : ''}`,
  });
  const peer = (engine) => async () => {
    const { seconds, auc } = await runPeer('trees', engine, { ...files(), trees });
    return withAuc(1000 * seconds, auc);
  };
  return {
    id,
    title: `Parquet of 1,000,000 × 28 to ${trees} saved trees`,
    headline: headline && peers.map((engine) => PEER_NAMES[engine]),
    open: () => existsSync(files().file) || runPeer('trees', 'write', files()),
    contenders: {
      async imru() {
        const [{ file, heldout }, model] = [files(), inHome(`${id}.json`)];
        const before = performance.now();
        await imru(
          'train',
          'gbt',
          file,
          '--label',
          'label',
          '--trees',
          `${trees}`,
          '--evaluators',
          '2',
          '--out',
          model,
        );
        const ms = performance.now() - before;
        ourAuc ??= (await imru('evaluate', model, heldout)).metrics.auc;
        return withAuc(ms, ourAuc);
      },
      ...Object.fromEntries(peers.map((engine) => [PEER_NAMES[engine], peer(engine)])),
    },
  };
}
