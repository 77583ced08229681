// Each comparison names its contenders, and how to get one figure, in milliseconds, from each. All get the same counts.
import { csvToModel } from './csv.js';
import * as imru from './imru/workloads.js';
import { shapedLinks } from './network.js';
import { PEER_NAMES, runPeer } from './peer.js';
import { csvToPredictions, oneRow } from './predict.js';
import { median, short } from './statistics.js';
import { logisticSweep } from './sweep.js';
import { boostedTrees } from './trees.js';

const peersOf = (peers, measure) => Object.fromEntries(peers.map((peer) => [PEER_NAMES[peer], () => measure(peer)]));
const timed = (workload, settings) => async (peer) => (await runPeer(peer, workload, settings)).round_ms;

/** One kill is over in a moment, so its time says more about that moment than about the engine. */
const KILLS = 5;

const overKills = (measure) => async (peer) => {
  const times = [];
  while (times.length < KILLS) times.push(await measure(peer));
  return median(times);
};

const SIZES = { small: ['100', 100, 1000], large: ['a million', 1e6, 30] };
const FAST = ['mpi', 'mpi-tcp', 'ray'];

function rounds(size, mappers, peers, headline) {
  const [words, dims, iterations] = SIZES[size];
  const settings = { mappers, dims, iterations };
  return {
    id: `${size}-${mappers}`,
    title: `Round, ${words} doubles, ${mappers} mappers`,
    counts: `${short(iterations)} rounds`,
    // Small rounds suffer most from a noisy moment.
    turns: size === 'small' ? 5 : undefined,
    headline: headline && [PEER_NAMES.mpi, PEER_NAMES.ray],
    contenders: {
      imru: () => imru.round(settings),
      'imru, no shared memory': () => imru.round(settings, { sharedMemory: false }),
      ...peersOf(peers, timed('rounds', settings)),
    },
  };
}

const few = { mappers: 2, dims: 100, iterations: 20 };
const start = { mappers: 2, iterations: 1 };
const kill = { mappers: 4, dims: 100, iterations: 20, 'kill-at': 10 };
const points = { mappers: 2, rows: 1_000_000, dims: 32, k: 16, iterations: 20 };

export const COMPARISONS = [
  rounds('small', 2, FAST, true),
  rounds('small', 8, FAST),
  // Dask and PySpark would take minutes over 1,000 rounds.
  {
    id: 'small-few',
    title: 'Early round, 100 doubles, 2 mappers',
    counts: `${few.iterations} rounds`,
    contenders: { imru: () => imru.round(few), ...peersOf(['dask', 'spark'], timed('rounds', few)) },
  },
  rounds('large', 2, [...FAST, 'dask', 'spark']),
  rounds('large', 8, FAST, true),
  ...shapedLinks([8, 16]),
  {
    id: 'start',
    title: 'Start to the first finished round, 2 mappers',
    contenders: {
      imru: () => imru.firstRound(start),
      ...peersOf([...FAST, 'dask'], async (peer) => 1000 * (await runPeer(peer, 'rounds', start)).first_round_s),
    },
  },
  {
    id: 'recovery',
    title: 'SIGKILL to the next finished round, 4 mappers',
    counts: `${KILLS} kills`,
    headline: [PEER_NAMES.ray, PEER_NAMES.dask],
    contenders: {
      imru: overKills(() => imru.recovery(kill)),
      ...peersOf(
        ['ray', 'dask'],
        overKills(async (peer) => (await runPeer(peer, 'rounds', kill)).recovery_ms),
      ),
    },
  },
  {
    id: 'kmeans',
    title: 'k-means round, 1,000,000 × 32, k = 16',
    counts: `${points.iterations} rounds`,
    headline: [PEER_NAMES.mllib, PEER_NAMES.sklearn],
    contenders: {
      imru: () => imru.kmeansRound(points),
      ...peersOf(['ray', 'mllib', 'sklearn'], timed('kmeans', points)),
    },
  },
  csvToModel('kmeans'),
  csvToModel('logistic'),
  boostedTrees('trees', 100, ['xgboost', 'lightgbm'], true),
  // MLlib would take over four minutes for 100.
  { ...boostedTrees('trees-few', 10, ['mllib']), turns: 2 },
  csvToPredictions('logistic'),
  csvToPredictions('gbt'),
  oneRow(),
  logisticSweep(),
];
