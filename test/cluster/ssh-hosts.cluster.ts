// Hosts as people really have them.
import { appendFileSync, readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runInProcess } from '#engine/testing.js';
import { kmeans } from '#ml';
import { scratch } from '../functional/harness.js';
import { WORK, cleanHash, hostsOf, jobFile, testbed } from './harness.js';
import { LOGIN_BIN } from './rig/index.js';

const ONE_HOST = ['--hosts', 'host1', '--evaluators', '1', '--spares', '0'];
const TWO_HOSTS = ['--hosts', 'host1,host2', '--evaluators', '2', '--spares', '0'];

async function expectCleanRun(run, hosts: string[]) {
  const { resultHash, counts } = await run.exits(0);
  expect(counts).toMatchObject({ attempts: 1, failedEvaluators: 0 });
  expect(resultHash).toBe(await cleanHash());
  expect(hostsOf(run.events('attempt')[0].placement)).toEqual(hosts);
}

test('a banner, a shell that prints without a newline, and a config that asks for a terminal', async () => {
  const bed = await testbed('ssh', { hosts: 1, sshd: ['Banner /home/user/banner'] });
  bed.hosts[0].write('/home/user/banner', 'Permission denied to all but staff.\n');
  bed.hosts[0].write('/home/user/.bashrc', `printf 'welcome {"'; printf 'no tty' >&2\n`);
  appendFileSync(bed.driver.path('/root/.ssh/config'), 'RequestTTY force\nRemoteCommand tmux attach\n');
  await expectCleanRun(bed.drift({}, ONE_HOST), ['host1']);
});

test('names that resolve to loopback, and a first interface that leads nowhere', async () => {
  const bed = await testbed('ssh', { hosts: 2 });
  for (const [i, host] of bed.network.hosts.entries()) {
    host.write('/etc/hosts', `127.0.1.1 ${host.name}\n${host.read('/etc/hosts')}`);
    // One address is the same everywhere, as Docker's is. The other swallows what is sent to its neighbours.
    await host.sh(`ip link add name dead0 index 2 up type veth peer name dead1 index 3; ip link set dead1 up
      ip address add 172.17.0.1/16 dev dead0; ip address add 10.66.0.${i + 1}/24 dev dead0`);
  }
  await expectCleanRun(bed.drift({}, TWO_HOSTS), ['host1', 'host2']);
});

test("12 evaluators on one host, under sshd's default limits", async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  bed.driver.write(`${WORK}/hosts`, '# the big one\nhost1 slots=12\n');
  const run = bed.drift({}, ['--hostfile', 'hosts', '--partitions', '12']);
  expect((await run.exits(0)).counts).toMatchObject({ attempts: 1, failedEvaluators: 0 });
  expect(run.events('attempt')[0].placement).toHaveLength(12 + 1);
  expect(bed.hosts[0].sshd.output.stderr.match(/Accepted publickey/g)).toHaveLength(1);
});

test('a driver behind NAT, which gets in through a jump host', async () => {
  const bed = await testbed('ssh');
  await bed.network.filter(bed.driver, 'iifname eth0 ct state new drop');
  for (const host of bed.hosts.slice(0, 2)) await bed.network.cut(bed.driver, host);
  const config =
    'User user\nHost inner*\n  ProxyJump host3\nHost inner1\n  HostName host1\nHost inner2\n  HostName host2\n';
  bed.driver.write(`${WORK}/my ssh's $config`, config);
  const flags = ['--hosts', 'inner1,inner2', '--ssh-config', `my ssh's $config`, '--evaluators', '2'];
  await expectCleanRun(bed.drift({}, flags), ['inner1', 'inner2']);
  await bed.expectNothingLeft();
  for (const host of bed.hosts) expect(readdirSync(host.path('/tmp'))).toEqual([]);
});

test('a firewall that leaves only the port range open', async () => {
  const bed = await testbed('ssh', { hosts: 2, sshd: ['AllowStreamLocalForwarding no', 'AllowTcpForwarding no'] });
  for (const host of bed.network.hosts) {
    await bed.network.filter(host, 'tcp dport { 22, 7000-7007 } accept', 'iifname eth0 ct state new drop');
  }
  await expectCleanRun(bed.drift({}, [...TWO_HOSTS, '--port-range', '7000-7007']), ['host1', 'host2']);
});

test('--interface picks the network', async () => {
  const bed = await testbed('ssh', { hosts: 2 });
  for (const [i, host] of bed.network.hosts.entries()) await host.sh(`ip address add 10.88.0.${i + 1}/24 dev eth0`);
  const run = bed.drift({ holdAt: 2 }, [...TWO_HOSTS, '--interface', '10.88.0.0/24']);
  await run.held();
  const links = await bed.hosts[1].run(['ss', '-Htn', 'state', 'established', 'not', 'sport', '22']);
  expect(links).toContain('10.88.0.');
  expect(links).not.toContain('10.77.');
  bed.openGate();
  await expectCleanRun(run, ['host1', 'host2']);
});

test('Node off the PATH, in an awkward folder, and a home that cannot be written', async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  const [host] = bed.hosts;
  const node = `/home/my "node's" $bin/node`;
  host.write(`${node}.txt`, '');
  await host.run(['mv', `${LOGIN_BIN}/node`, node]);
  await host.sh('chown root /home/user');
  await expectCleanRun(bed.drift({}, [...ONE_HOST, '--remote-node', node]), ['host1']);
});

test('the worker is uploaded once, and again if it is damaged', async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  const [host] = bed.hosts;
  const received = async () => {
    const before = bed.network.traffic(host).received;
    await expectCleanRun(bed.drift({}, ONE_HOST), ['host1']);
    return bed.network.traffic(host).received - before;
  };
  expect(await received()).toBeGreaterThan(500_000);
  expect(await received()).toBeLessThan(100_000);
  const cache = host.path('/home/user/.cache/imru');
  const files = readdirSync(cache, { recursive: true, encoding: 'utf8' }).map((name) => `${cache}/${name}`);
  for (const file of files) if (statSync(file).isFile()) truncateSync(file, 1000);
  expect(await received()).toBeGreaterThan(500_000);
});

test('a host reads in place what is the same there, and gets the rest of its part from the driver, once', async () => {
  const bed = await testbed('ssh', { hosts: 4 });
  // The first host also has the update evaluator, so its traffic compares with no other's.
  const [, same, different, without] = bed.hosts;
  const rows = Array.from({ length: 300_000 }, (_, i) => `${1000 + (i % 89)},${1000 + (i % 97)}\n`);
  const text = `x,y\n${rows.join('')}`;
  const file = '/tmp/points.csv';
  bed.driver.write(file, text);
  same.write(file, text);
  // The same size and time, and another row in the first of its two partitions.
  different.write(file, `x,y\n${rows.with(170_000, '9999,9999\n').join('')}`);
  for (const host of [bed.driver, same, different]) await host.run(['touch', '-d', '2020-01-01', file]);

  const flags = ['--hosts', 'host1,host2,host3,host4', '--evaluators', '4', '--spares', '0'];
  const run = bed.start(['train', 'kmeans', file, '--k', '2', '--partitions', '8', ...flags]);
  const copy = join(scratch(), 'points.csv');
  writeFileSync(copy, text);
  const clean = await runInProcess(kmeans, { params: { file: copy, k: 2 }, partitions: 8 });
  expect((await run.exits(0)).resultHash).toBe(clean.resultHash);
  const received = [same, different, without].map((host) => bed.network.traffic(host).received);
  expect(received.map((bytes) => Math.round((8 * (bytes - received[0])) / text.length))).toEqual([0, 1, 2]);
});

test('a program makes two runs at once, and then exits by itself', async () => {
  const bed = await testbed('ssh', { hosts: 2 });
  const resultHash = await cleanHash();
  expect(JSON.parse(await bed.driver.run([process.execPath, jobFile('two-runs.js')], { cwd: WORK }))).toEqual([
    { resultHash, used: ['host1', 'host1'] },
    { resultHash, used: ['host2', 'host2'] },
  ]);
  await bed.expectNothingLeft();
});
