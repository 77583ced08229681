import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli } from '../functional/harness.js';
import { testbed } from './harness.js';
import { LOGIN_BIN } from './rig/index.js';

const failures = (checks) => checks.filter(({ ok }) => !ok);

test('sound hosts pass every check', async () => {
  const bed = await testbed('ssh', { hosts: 2 });
  const table = await bed.driver.run([process.execPath, cli, 'doctor', '--hosts', 'host1,host2']);
  for (const host of ['host1', 'host2']) {
    for (const check of ['login', 'node', 'addon', 'to driver', 'from driver', 'peers']) {
      expect(table).toMatch(RegExp(`^ *${host} +${check} +ok`, 'm'));
    }
  }
  await bed.expectNothingLeft();
});

test('each broken host has its own failure, with a fix', async () => {
  const bed = await testbed('ssh', { hosts: 6, sshd: ['AllowStreamLocalForwarding no'] });
  const [, keyless, nodeless, walled, mute] = bed.hosts;
  keyless.write('/home/user/.ssh/authorized_keys', '');
  rmSync(nodeless.path(`${LOGIN_BIN}/node`));
  await bed.network.filter(walled, 'tcp dport 22 accept', 'iifname eth0 ct state new drop');
  await bed.network.filter(bed.driver, `ip saddr ${mute.address} ct state new drop`);
  await bed.network.powerOff(bed.hosts[5]);
  const checks = await bed.start(['doctor', '--hosts', bed.hosts.map(({ name }) => name).join()]).exits(1);
  expect(failures(checks).map(({ host, check, fix }) => [host, check, fix])).toEqual([
    ['host2', 'login', expect.stringContaining('ssh-copy-id host2')],
    ['host3', 'node', expect.stringContaining('--remote-node')],
    ['host4', 'peers', expect.stringContaining('--port-range')],
    ['host5', 'to driver', expect.stringContaining('--driver-address')],
    ['host6', 'login', expect.stringContaining('ssh host6')],
  ]);
  await bed.expectNothingLeft();
});

test('on Slurm it runs one job, or says why it cannot', async () => {
  const bed = await testbed('slurm', { hosts: 1 });
  const checks = await bed.start(['doctor', '--slurm']).exits(0);
  expect(checks).toContainEqual(expect.objectContaining({ host: 'host1', check: 'addon', ok: true }));
  const refused = await bed.start(['doctor', '--slurm', '--slurm-partition', 'nowhere']).exits(1);
  expect(refused).toMatchObject([
    { detail: expect.stringContaining('nowhere'), fix: expect.stringContaining('sinfo') },
  ]);
  await bed.expectNothingLeft();
});
