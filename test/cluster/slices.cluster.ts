// Large arrays between real hosts, with shared memory within each.
import { expect, test } from 'vitest';
import { cleanHash, testbed } from './harness.js';

const PARAMS = { dims: 300_000, rounds: 6 };
const BYTES = 8 * PARAMS.dims * PARAMS.rounds;

test('each link carries one value a round for the broadcast, and one for the reduction', async () => {
  const bed = await testbed('ssh', { hosts: 4 });
  const flags = ['--hosts', 'host1,host2,host3,host4', '--evaluators', '4', '--partitions', '4'];
  await bed.drift({ ...PARAMS, rounds: 1, dims: 1 }, flags).exits(0);
  const received = () => bed.hosts.map((host) => bed.network.traffic(host).received);
  const before = received();
  await bed.drift(PARAMS, flags).exits(0);
  // The first host has the update evaluator, so the broadcast does not come to it.
  expect(received().map((bytes, i) => Math.round((bytes - before[i]) / BYTES))).toEqual([1, 2, 2, 2]);
});

test('hosts with several evaluators, and partitions that straddle them, give the same bits after a kill', async () => {
  const bed = await testbed('ssh');
  const hosts = ['--hosts', 'host1 slots=2,host2 slots=1,host3 slots=2', '--evaluators', '5'];
  const { resultHash, counts } = await bed
    .drift(PARAMS, [...hosts, '--fault', 'kill:task=4,at=reduce,call=4'])
    .exits(0);
  expect(counts).toMatchObject({ attempts: 2, failedEvaluators: 1 });
  expect(resultHash).toBe(await cleanHash(PARAMS));
});
