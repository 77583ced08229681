import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testbed } from './harness.js';
import { LOGIN_BIN, makeKey } from './rig/index.js';

const KNOWN_HOSTS = '/root/.ssh/known_hosts';
const without = (bed, name) => bed.driver.read(KNOWN_HOSTS).replace(new RegExp(`^${name}.*\n`, 'm'), '');

/** How to break host2, and what the cause and the fix must say. */
const MISTAKES = {
  'no Node': [(bed, host) => rmSync(host.path(`${LOGIN_BIN}/node`)), /Node[^]*--remote-node/],
  'an old Node': [
    (bed, host) => {
      host.write('/home/user/old.js', `Object.defineProperty(process.versions, 'node', { value: '16.20.2' });`);
      host.write('/home/user/.bashrc', 'export NODE_OPTIONS=--require=/home/user/old.js\n');
    },
    /16\.20\.2[^]*20\.19[^]*--remote-node/,
  ],
  'a refused key': [(bed, host) => host.write('/home/user/.ssh/authorized_keys', ''), /key[^]*ssh-copy-id/],
  'an unknown host key': [(bed) => bed.driver.write(KNOWN_HOSTS, without(bed, 'host2')), /host key[^]*ssh host2/],
  'a changed host key': [
    async (bed) => {
      const other = await makeKey(bed.driver, '/tmp/other');
      bed.driver.write(KNOWN_HOSTS, `${without(bed, 'host2')}host2 ${other}`);
    },
    /host key[^]*ssh-keygen -R/,
  ],
};

test.each(Object.keys(MISTAKES))('%s fails the run, and names the host and the fix', async (mistake) => {
  const bed = await testbed('ssh', { hosts: 2 });
  const [make, message] = MISTAKES[mistake];
  await make(bed, bed.hosts[1]);
  const known = bed.driver.read(KNOWN_HOSTS);
  // A prompt would go to this program, and stay there.
  bed.driver.write('/tmp/ask', '#!/bin/sh\ntouch /tmp/asked\n', 0o755);
  const env = { SSH_ASKPASS: '/tmp/ask', SSH_ASKPASS_REQUIRE: 'force' };
  const { error, counts } = await bed.drift({}, ['--hosts', 'host1,host2'], { env }).exits(1);
  expect(error.code).toBe('LAUNCH_FAILED');
  expect(error.message).toContain('host2');
  expect(error.message).toMatch(message);
  expect(counts).toMatchObject({ attempts: 0, failedEvaluators: 0 });
  expect(existsSync(bed.driver.path('/tmp/asked'))).toBe(false);
  expect(bed.driver.read(KNOWN_HOSTS)).toBe(known);
  await bed.expectNothingLeft();
});

test('a host name that starts with a dash is refused', async () => {
  const bed = await testbed('local');
  const { error } = await bed.drift({}, ['--hosts=-oProxyCommand=touch${IFS}/tmp/ran']).exits(2);
  expect(error).toMatchObject({ code: 'BAD_OPTION', message: expect.stringContaining('-oProxyCommand') });
  expect(existsSync(bed.driver.path('/tmp/ran'))).toBe(false);
});

test('with no host in reach, the run fails and says why for each', async () => {
  const bed = await testbed('local');
  const { error } = await bed.drift({}, ['--hosts', 'driver,misspelt']).exits(1);
  expect(error.code).toBe('LAUNCH_FAILED');
  expect(error.message).toMatch(/driver.*refused[^]*misspelt.*resolve/i);
});
