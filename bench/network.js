// An 8 MB round over SSH, on test hosts whose links are shaped. It needs root, as `npm run test:cluster` does.
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { startCluster, startSsh } from '../test/cluster/rig/index.js';
import { CLI } from './imru/workloads.js';
import { PEERS, PEER_NAMES, lastJsonLine, peersEnvironment } from './peer.js';
import { median } from './statistics.js';

const JOB = fileURLToPath(new URL('imru/rounds-job.js', import.meta.url));
const DIMS = 1_000_000;
const MBIT_PER_S = 200;
/** T: the time in which one link carries the value. */
const LINK_MS = (64 * DIMS) / (1000 * MBIT_PER_S);
const UNENCRYPTED = 'imru, no encryption';
const [WARM_UP, ROUNDS] = [2, 3];

async function imruRound({ driver, hosts }, flags = []) {
  const runId = randomUUID();
  const job = [JOB, '--set', `dims=${DIMS}`, '--set', `rounds=${WARM_UP + ROUNDS}`, '--partitions', `${hosts.length}`];
  const slots = hosts.map(({ name }) => `${name} slots=1`).join();
  await driver.run([process.execPath, CLI, 'run', ...job, '--hosts', slots, '--run-id', runId, ...flags], {
    cwd: '/root',
  });
  const events = driver
    .read(`/root/.imru/runs/${runId}/events.jsonl`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return median(events.filter(({ type, round }) => type === 'round' && round > WARM_UP).map((it) => it.durationMs));
}

/** With Open MPI's own choice of transport and algorithms. As in imru, the first host has the update beside a mapper. */
async function mpiRound({ driver, hosts }, environment) {
  const slots = hosts.map(({ name }, i) => `${name}:${i === 0 ? 2 : 1}`).join();
  const launch = ['--allow-run-as-root', '--host', slots, '--prtemca', 'plm_ssh_no_tree_spawn', '1', '--wdir', '/tmp'];
  // All the hosts share this machine's cores, which Open MPI cannot know.
  const sharing = ['--bind-to', 'none', '--mca', 'mpi_yield_when_idle', '1', '-x', 'OPENBLAS_NUM_THREADS=1'];
  const counts = { mappers: hosts.length, dims: DIMS, 'warm-up': WARM_UP, iterations: ROUNDS };
  const job = [`${PEERS}/peer_mpi.py`, 'rounds', ...Object.entries(counts).map(([name, n]) => `--${name}=${n}`)];
  const command = [`${environment}/bin/mpirun`, ...launch, ...sharing, `${environment}/bin/python`, '-B', ...job];
  return lastJsonLine(await driver.run(command)).round_ms;
}

/** A comparison for each number of hosts. */
export function shapedLinks(sizes) {
  return sizes.map((hosts) => {
    let cluster, environment;
    return {
      id: `network-${hosts}`,
      title: `8 MB round on ${hosts} hosts, each link at ${MBIT_PER_S} Mbit/s`,
      counts: `${ROUNDS} rounds`,
      unit: { name: 'T', ms: LINK_MS },
      headline: hosts === sizes[0] ? [PEER_NAMES.mpi] : undefined,
      oneTurn: [PEER_NAMES.mpi, UNENCRYPTED],
      unavailable: process.getuid() !== 0 && 'it needs root',
      async open() {
        environment = await peersEnvironment();
        cluster = await startCluster({ hosts, visible: [environment, PEERS] });
        await startSsh(cluster.driver, cluster.hosts);
        await Promise.all(cluster.hosts.map((host) => cluster.network.shape(host, `${MBIT_PER_S}mbit`)));
      },
      close: () => cluster?.close(),
      contenders: {
        imru: () => imruRound(cluster),
        [UNENCRYPTED]: () => imruRound(cluster, ['--no-encryption']),
        [PEER_NAMES.mpi]: () => mpiRound(cluster, environment),
      },
    };
  });
}
