// A driver that runs on one of Slurm's nodes, for a user who is not root.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli } from '../functional/harness.js';
import { WORK, cleanHash, holderOf, hostsOf, jobFile, testbed } from './harness.js';
import { AS_USER, CHECKOUT, startController, until } from './rig/index.js';

const site = (hosts, slurm = {}) => testbed('slurm', { asUser: true, hosts, slurm, driverIsNode: true });
const environOf = (bed, { host, pid }) => bed.host(host).read(`/proc/${pid}/environ`).split('\0');

/** The driver's first interface, which no other node is on. */
const addManagementNetwork = ({ driver }) =>
  driver.sh(`ip link add name bmc0 index 2 up type veth peer name bmc1 index 3; ip link set bmc1 up
    ip address add 192.168.9.1/24 dev bmc0`);

/** Submits a driver as the manual does. Its batch script runs on the first node, which is `driver`. */
async function submitDriver(bed, settings, params = '') {
  const [, documented] = /^sbatch (.*) --wrap/m.exec(readFileSync(`${CHECKOUT}/docs/clusters.md`, 'utf8'));
  const kept = documented.split(' ').filter((word) => !/^--(nodes|ntasks)/.test(word));
  const command = `SITE=set ${process.execPath} ${cli} run ${jobFile('drift.js')} --slurm --json --set holdAt=3 ${params}`;
  const files = ['--output=report', '--error=log', `--wrap=export SLURM_CONF=${bed.driver.env.SLURM_CONF}; ${command}`];
  await bed.driver.run([...AS_USER, 'sbatch', ...kept, ...settings, ...files], { cwd: WORK });
  const read = (name) => bed.driver.sh(`cat ${name} || true`, { cwd: WORK });
  let log;
  await until(
    () => `a held mapper: ${log}`,
    async () => (log = await read('log')).includes('held'),
  );
  return async () => {
    await until(
      () => `the report: ${log}`,
      async () => (log = await read('log')) && (await bed.queue('%T')).every((state) => state === 'COMPLETING'),
    );
    expect(await read('report'), log).toContain('"succeeded"');
    return JSON.parse(await read('report'));
  };
}

const evaluatorsOn = (host) => host.processes().filter(({ command }) => command.includes('evaluator.cjs'));

test("the driver's own node gives the address that the other nodes reach, and doctor tries it from them", async () => {
  const bed = await site(1);
  await addManagementNetwork(bed);
  const under = ['salloc', '--nodes=2', '--ntasks=2'];
  const run = bed.drift({}, ['--slurm'], { under });
  expect(await run.exits(0)).toMatchObject({ resultHash: await cleanHash(), counts: { failedEvaluators: 0 } });
  expect(hostsOf(run.events('attempt')[0].placement)).toEqual(['driver', 'host1']);

  const peersOf = (checks) => checks.filter(({ check }) => check === 'peers');
  expect(peersOf(await bed.start(['doctor', '--slurm'], { under }).exits(0))).toMatchObject([
    { host: 'driver', detail: `1 reach it at ${bed.driver.address}` },
    { host: 'host1', ok: true },
  ]);
  await bed.network.filter(bed.hosts[0], 'tcp dport 7000-7009 reject with tcp reset');
  const walled = await bed.start(['doctor', '--slurm', '--port-range', '7000-7009'], { under }).exits(1);
  expect(peersOf(walled)).toMatchObject([{ ok: true }, { ok: false, fix: expect.stringContaining('--interface') }]);
});

test('evaluators that started alone on such a node are restarted, at no cost, when another node comes', async () => {
  const bed = await testbed('slurm', { asUser: true, hosts: 1, cpus: 2, driverIsNode: true });
  await addManagementNetwork(bed);
  const setState = (...words) => bed.driver.run(['scontrol', 'update', 'NodeName=host1', ...words]);
  await setState('State=DRAIN', 'Reason=test');
  // An agent's guess is the address whose call is answered first. Only the wrong one must get through.
  await bed.network.filter(bed.driver, `ip daddr ${bed.driver.address} tcp dport 7000-7019 reject with tcp reset`);
  const flags = ['--min-evaluators', '1', '--max-retries', '0', '--port-range', '7000-7019'];
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, ...flags]);
  expect(hostsOf(await run.held())).toEqual(['driver']);
  await bed.driver.sh('nft delete table inet rig');
  await setState('State=RESUME');
  await run.waitFor('the new attempt', () => run.events('attempt').length > 1);
  bed.openGate();
  expect((await run.exits(0)).resultHash).toBe(await cleanHash());
  expect(hostsOf(run.events('attempt').at(-1).placement)).toContain('host1');
  expect(run.events('failure').map(({ message }) => message)).toEqual(
    Array(2).fill(expect.stringContaining('restarted on an address')),
  );
});

test('nodes with more addresses between them than ZeroMQ has sockets for', async () => {
  const bed = await testbed('slurm', { asUser: true, hosts: 4 });
  for (const [i, host] of bed.hosts.entries()) {
    const input = Array.from({ length: 90 }, (_, j) => `address add 10.99.${i}.${j + 1}/32 dev eth0\n`).join('');
    await host.run(['ip', '-batch', '-'], { input });
    // Probes stay open for as long as the first address is silent.
    await bed.network.filter(host, `ip saddr ${bed.driver.address} tcp dport 7000-7009 drop`);
  }
  const run = bed.drift({}, ['--slurm', '--port-range', '7000-7009'], { under: ['salloc', '--nodes=4', '--ntasks=4'] });
  expect(await run.exits(0)).toMatchObject({ resultHash: await cleanHash(), counts: { failedEvaluators: 0 } });
});

test("under the manual's sbatch line, a run outlives a node", async () => {
  const bed = await site(2);
  const report = await submitDriver(bed, ['--nodes=3', '--ntasks=3'], '--heartbeat-timeout-ms 3000');
  await bed.network.powerOff(bed.hosts[0]);
  await bed.driver.run(['scontrol', 'update', 'NodeName=host1', 'State=DOWN', 'Reason=test']);
  await until('a replacement', () => bed.network.hosts.flatMap(evaluatorsOn).length === 3 + 1);
  // The last node has moved up in the allocation's list, and is where this one's replacement belongs.
  const before = evaluatorsOn(bed.hosts[1]);
  await bed.hosts[1].sh(`kill -KILL ${before[0].pid}`);
  await until('another', () => evaluatorsOn(bed.hosts[1]).some(({ pid }) => !before.some((old) => old.pid === pid)));
  bed.openGate();
  expect(await report()).toMatchObject({ resultHash: await cleanHash(), counts: { failedEvaluators: 2 } });
});

test("steps have the driver's environment and their node's GPUs, whatever the job asked for", async () => {
  const bed = await site(1, { gpus: true });
  const report = await submitDriver(bed, ['--nodes=2', '--ntasks=2', '--gpus=3', '--export=NONE']);
  const seen = [bed.driver, ...bed.hosts].map((host) => {
    const variables = environOf(bed, { host: host.name, pid: evaluatorsOn(host)[0].pid });
    return variables
      .filter((each) => /^(SITE|CUDA_VISIBLE_DEVICES)=/.test(each))
      .sort()
      .join(' ');
  });
  expect(new Set(seen)).toEqual(new Set(['CUDA_VISIBLE_DEVICES=0 SITE=set', 'CUDA_VISIBLE_DEVICES=0,1 SITE=set']));
  bed.openGate();
  expect(await report()).toMatchObject({ resultHash: await cleanHash(), counts: { failedEvaluators: 0 } });
});

test.each([
  // As pam_slurm_adopt leaves a login.
  [
    'the id of a job alone',
    ['sh', '-c', 'exec env -i PATH=$PATH SLURM_CONF=$SLURM_CONF SLURM_JOB_ID=$SLURM_JOB_ID "$@"', 'sh'],
    [],
  ],
  ['--slurm-mode batch', [], ['--slurm-mode', 'batch']],
])('with %s, evaluators are batch jobs', async (_, login, flags) => {
  const bed = await testbed('slurm', { asUser: true, hosts: 1 });
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, ...flags], { under: ['salloc', ...login] });
  expect(environOf(bed, holderOf(await run.held(), 0))).not.toContain('SLURM_JOB_ID=1');
  expect(await bed.queue()).toHaveLength(1 + 3);
  bed.openGate();
  expect((await run.exits(0)).resultHash).toBe(await cleanHash());
  await bed.expectNothingLeft();
});

test('a step that is needed during an outage of the controller starts after it', async () => {
  const bed = await testbed('slurm', { asUser: true, hosts: 1, slurm: { settings: ['MessageTimeout=2'] } });
  const run = bed.drift({ holdAt: 3 }, bed.flags, { under: ['salloc'] });
  const { pid } = holderOf(await run.held(), 0);
  bed.driver.slurmctld.signal('SIGTERM');
  await bed.driver.slurmctld.ended;
  await bed.hosts[0].sh(`kill -KILL ${pid}`);
  await run.waitFor('a refusal', () => run.output.stderr.includes('keeps trying'));
  await startController(bed.driver);
  bed.openGate();
  const report = await run.exits(0);
  expect(report, run.output.stderr).toMatchObject({ resultHash: await cleanHash(), counts: { failedEvaluators: 1 } });
});
