import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const RUN = fileURLToPath(new URL('peers/run', import.meta.url));

export const PEER_NAMES = {
  mpi: 'Open MPI',
  ray: 'Ray',
  dask: 'Dask',
  spark: 'PySpark',
  mllib: 'MLlib',
  sklearn: 'scikit-learn',
  xgboost: 'XGBoost',
  lightgbm: 'LightGBM',
};

/** Runs a peer's script, and returns the JSON line that it prints last. */
export async function runPeer(peer, workload, settings) {
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const { stdout } = await promisify(execFile)(RUN, [peer, workload, ...flags], { maxBuffer: 1 << 26 });
  return JSON.parse(stdout.split('\n').findLast((line) => line.startsWith('{')));
}
