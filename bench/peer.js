import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const PEERS = fileURLToPath(new URL('peers', import.meta.url));

export const PEER_NAMES = {
  mpi: 'Open MPI',
  'mpi-tcp': 'Open MPI, TCP',
  ray: 'Ray',
  dask: 'Dask',
  spark: 'PySpark',
  mllib: 'MLlib',
  sklearn: 'scikit-learn',
  xgboost: 'XGBoost',
  lightgbm: 'LightGBM',
};

/** These take up to a minute a turn, and are behind by far more than any spread. */
export const ONE_TURN = [PEER_NAMES.spark, PEER_NAMES.mllib];

const runScript = async (...args) => (await promisify(execFile)(`${PEERS}/run`, args, { maxBuffer: 1 << 26 })).stdout;

export function lastJsonLine(output) {
  return JSON.parse(output.split('\n').findLast((line) => line.startsWith('{')));
}

/** Runs a peer's script, and returns what it prints last. */
export async function runPeer(peer, workload, settings) {
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  return lastJsonLine(await runScript(peer, workload, ...flags));
}

/** The folder in which the peers are installed. */
export async function peersEnvironment() {
  return (await runScript('where')).trim();
}

export async function peerVersions() {
  const versions = Object.entries(lastJsonLine(await runScript('versions')));
  return versions.map((pair) => pair.join(' ')).join(', ');
}
