import { mkdirSync, symlinkSync } from 'node:fs';

/** All that a login finds on its PATH: a shell and Node. */
export const LOGIN_BIN = '/run/host/bin';

export async function makeKey(host, file) {
  await host.run(['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', file]);
  return host.read(`${file}.pub`);
}

/**
 * Starts sshd on each host, with its default limits and any further `settings`. Root on the driver gets a key and a
 * `~/.ssh` with which `ssh NAME` logs in as `user`.
 */
export async function startSsh(driver, hosts, settings = []) {
  driver.write('/root/.ssh/config', 'User user\n', 0o600);
  const userKey = await makeKey(driver, '/root/.ssh/id_ed25519');
  const known = await Promise.all(
    hosts.map(async (host) => {
      const hostKey = await makeKey(host, '/etc/ssh/ssh_host_ed25519_key');
      host.write('/home/user/.ssh/authorized_keys', userKey);
      mkdirSync(host.path(LOGIN_BIN));
      symlinkSync(process.execPath, host.path(`${LOGIN_BIN}/node`));
      symlinkSync('/bin/sh', host.path(`${LOGIN_BIN}/sh`));
      const config = ['HostKey /etc/ssh/ssh_host_ed25519_key', `SetEnv PATH=${LOGIN_BIN}`, ...settings];
      host.write('/etc/ssh/sshd_config', `${config.join('\n')}\n`);
      host.sshd = await host.serve(['/usr/sbin/sshd', '-D', '-e'], /Server listening on 0\.0\.0\.0/);
      return `${host.name},${host.address} ${hostKey}`;
    }),
  );
  driver.write('/root/.ssh/known_hosts', known.join(''));
}
