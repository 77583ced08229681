// SSH as sites and their users really set it up.
import { appendFileSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { cleanHash, testbed } from './harness.js';
import { LOGIN_BIN } from './rig/index.js';

const ONE_HOST = ['--hosts', 'host1', '--evaluators', '1', '--spares', '0'];
const configure = (bed, ...lines) => appendFileSync(bed.driver.path('/root/.ssh/config'), `${lines.join('\n')}\n`);

async function expectCleanRun(run) {
  expect(await run.exits(0)).toMatchObject({ resultHash: await cleanHash(), counts: { failedEvaluators: 0 } });
}

/** As after a second factor: the shared connection is there, and no other login is accepted. */
async function shareConnection(bed) {
  configure(bed, 'ControlMaster auto', 'ControlPath ~/.ssh/100%%-%r@%h', 'ControlPersist yes');
  await bed.driver.sh('ssh host1 true >/dev/null 2>&1');
  bed.hosts[0].write('/home/user/.ssh/authorized_keys', '');
}

test('a shared connection is used where sshd forwards nothing', async () => {
  const bed = await testbed('ssh', { hosts: 1, sshd: ['AllowTcpForwarding no'] });
  await shareConnection(bed);
  await expectCleanRun(bed.drift({}, ONE_HOST));
  expect(bed.hosts[0].sshd.output.stderr).not.toMatch(/Connection closed by authenticating user/);
});

test("a shared connection carries the link to a driver behind NAT, and keeps the user's own forwards", async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  configure(bed, 'RemoteForward 7777 127.0.0.1:7777');
  await shareConnection(bed);
  await bed.network.filter(bed.driver, 'iifname eth0 ct state new reject');
  await expectCleanRun(bed.drift({}, ONE_HOST));
  const listeners = await bed.hosts[0].run(['ss', '-Hl']);
  expect(listeners).toContain(':7777');
  expect(listeners).not.toContain('imru-');
});

test("the user's ConnectTimeout holds, for a host that is slow to answer", async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  configure(bed, 'ConnectTimeout 60');
  const { sshd } = bed.hosts[0];
  sshd.signal('SIGSTOP');
  const run = bed.drift({}, ONE_HOST);
  await run.waitFor('a connection', () => bed.driver.run(['ss', '-Htn', 'dport', '22']));
  // Longer than imru's own default.
  await sleep(8000);
  sshd.signal('SIGCONT');
  await expectCleanRun(run);
});

const FULL = 'size=64k';
const mount = (host, folder, options) =>
  host.sh(`mkdir -p ${folder}; mount -t tmpfs -o uid=user,mode=700,${options} small ${folder}`);

test.each([FULL, 'noexec'])('a home that is mounted with %s gives way to the temporary folder', async (options) => {
  const bed = await testbed('ssh', { hosts: 1 });
  await mount(bed.hosts[0], '/home/user/.cache', options);
  await expectCleanRun(bed.drift({}, ONE_HOST));
  expect(readdirSync(bed.hosts[0].path('/tmp'))).toEqual(['imru-cache-4000']);
});

test('with no folder to use, the message says what is wrong with each', async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  await mount(bed.hosts[0], '/home/user/.cache', FULL);
  for (const folder of ['/tmp', '/var/tmp']) await mount(bed.hosts[0], folder, 'noexec');
  const { error } = await bed.drift({}, ONE_HOST).exits(1);
  expect(error.message).toMatch(/host1.*\.cache\/imru: ENOSPC.*\/tmp\/\S+ it is mounted noexec.*XDG_CACHE_HOME/);
  expect(error.message).not.toContain('glibc');
});

test.each([
  ['host', 0],
  ['jump host', 1],
])('under LogLevel QUIET, a login that the %s refuses is called that', async (_, refuser) => {
  const bed = await testbed('ssh', { hosts: 2 });
  configure(bed, 'LogLevel QUIET', ...(refuser ? ['Host host1', 'ProxyJump host2'] : []));
  await expectCleanRun(bed.drift({}, ONE_HOST));
  bed.hosts[refuser].write('/home/user/.ssh/authorized_keys', '');
  const { error } = await bed.drift({}, ONE_HOST).exits(1);
  expect(error.message).toContain(`refused the login (user@host${refuser + 1}: Permission denied`);
});

test('a login shell of fish passes on any --remote-node', async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  const [host] = bed.hosts;
  host.write('/etc/passwd', host.read('/etc/passwd').replace('/home/user:/bin/bash', '/home/user:/usr/bin/fish'));
  expect(await bed.driver.run(['ssh', 'host1', 'status fish-path'])).toContain('fish');
  const node = String.raw`/home/it's a "\\" \'$node!`;
  await host.run(['mv', `${LOGIN_BIN}/node`, node]);
  await expectCleanRun(bed.drift({}, [...ONE_HOST, '--remote-node', node]));
});
