// Each comparison names its contenders, and how to get one figure, in milliseconds, from each.
import { csvToModel } from './csv.js';
import * as imru from './imru/workloads.js';
import { shapedLinks } from './network.js';
import { PEER_NAMES, runPeer } from './peer.js';
import { csvToPredictions, oneRow } from './predict.js';
import { logisticSweep } from './sweep.js';
import { boostedTrees } from './trees.js';

function compare(id, title, ours, peers, theirs) {
  const rivals = peers.map((peer) => [PEER_NAMES[peer], () => theirs(peer)]);
  return { id, title, contenders: Object.fromEntries([['imru', ours], ...rivals]) };
}

/** Slow peers run fewer rounds, to keep the benchmark short. */
const MOST_ROUNDS = { ray: 500, dask: 50, spark: 10 };

function rounds(id, size, settings, peers) {
  const title = `Round, ${size} doubles, ${settings.mappers} mappers`;
  return compare(
    id,
    title,
    () => imru.round(settings),
    peers,
    async (peer) => {
      const iterations = Math.min(settings.iterations, MOST_ROUNDS[peer] ?? Infinity);
      return (await runPeer(peer, 'rounds', { ...settings, iterations })).round_ms;
    },
  );
}

const start = { mappers: 2, iterations: 1 };
const kill = { mappers: 4, dims: 100, iterations: 20, 'kill-at': 10 };
const points = { mappers: 2, rows: 1_000_000, dims: 32, k: 16, iterations: 20 };

export const COMPARISONS = [
  rounds('small-2', 100, { mappers: 2, dims: 100, iterations: 10_000 }, ['mpi', 'ray', 'dask', 'spark']),
  rounds('small-8', 100, { mappers: 8, dims: 100, iterations: 5000 }, ['mpi', 'ray', 'dask']),
  rounds('large-2', 'a million', { mappers: 2, dims: 1e6, iterations: 50 }, ['mpi', 'ray', 'dask', 'spark']),
  rounds('large-8', 'a million', { mappers: 8, dims: 1e6, iterations: 30 }, ['mpi', 'ray', 'dask']),
  compare(
    'start',
    'Start to the first finished round, 2 mappers',
    () => imru.firstRound(start),
    ['mpi', 'ray', 'dask'],
    async (peer) => 1000 * (await runPeer(peer, 'rounds', start)).first_round_s,
  ),
  compare(
    'recovery',
    'SIGKILL to the next finished round, 4 mappers',
    () => imru.recovery(kill),
    ['ray', 'dask'],
    async (peer) => (await runPeer(peer, 'rounds', kill)).recovery_ms,
  ),
  compare(
    'kmeans',
    'k-means round, 1,000,000 × 32, k = 16',
    () => imru.kmeansRound(points),
    ['ray', 'mllib', 'sklearn'],
    async (peer) => (await runPeer(peer, 'kmeans', points)).round_ms,
  ),
  csvToModel('kmeans'),
  csvToModel('logistic'),
  boostedTrees(),
  csvToPredictions('logistic'),
  csvToPredictions('gbt'),
  oneRow(),
  logisticSweep(),
  shapedLinks(),
];
