// An 8 MB round over SSH, on test hosts whose links are shaped. It needs root, as `npm run test:cluster` does.
import { fileURLToPath } from 'node:url';
import { startCluster, startSsh } from '../test/cluster/rig/index.js';
import { CLI } from './imru/workloads.js';
import { median } from './statistics.js';

const JOB = fileURLToPath(new URL('imru/rounds-job.js', import.meta.url));
const DIMS = 1_000_000;
const VALUE_BYTES = 8 * DIMS;
const MBIT_PER_S = 200;

async function timeRounds(cluster, hosts, { rounds, skipped, flags = [] }) {
  const names = cluster.hosts.slice(0, hosts).map(({ name }) => `${name} slots=1`);
  const runId = `bench-${Date.now()}`;
  const job = [JOB, '--set', `dims=${DIMS}`, '--set', `rounds=${skipped + rounds}`, '--partitions', String(hosts)];
  const command = [process.execPath, CLI, 'run', ...job, '--hosts', names.join(), '--run-id', runId, ...flags];
  await cluster.driver.run(command, { cwd: '/root' });
  const events = cluster.driver
    .read(`/root/.imru/runs/${runId}/events.jsonl`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return median(
    events.filter(({ type, round }) => type === 'round' && round > skipped).map(({ durationMs }) => durationMs),
  );
}

export function shapedLinks() {
  let cluster;
  const steady = { rounds: 5, skipped: 2 };
  const oneChunk = { rounds: 2, skipped: 1, flags: ['--chunk-bytes', String(VALUE_BYTES)] };
  return {
    id: 'network',
    title: `8 MB round on 8 hosts, each link at ${MBIT_PER_S} Mbit/s`,
    unavailable: process.getuid() !== 0 && 'it needs root',
    async open() {
      cluster = await startCluster({ hosts: 16 });
      await startSsh(cluster.driver, cluster.hosts);
      await Promise.all(cluster.hosts.map((host) => cluster.network.shape(host, `${MBIT_PER_S}mbit`)));
    },
    close: () => cluster?.close(),
    contenders: {
      imru: () => timeRounds(cluster, 8, steady),
      'imru, one chunk': () => timeRounds(cluster, 8, oneChunk),
      'imru, 16 hosts': () => timeRounds(cluster, 16, steady),
      'T, by the rate': () => (8 * VALUE_BYTES) / (1000 * MBIT_PER_S),
    },
  };
}
