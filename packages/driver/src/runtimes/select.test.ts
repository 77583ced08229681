import { expect, test } from 'vitest';
import { slurm, ssh } from '#driver';
import { selectRuntime } from '#driver/runtimes/select.js';

test.each([
  [{}, 'local'],
  [{ hosts: 'a, b', sshConfig: 'file', portRange: '1-2' }, 'ssh'],
  [{ slurm: true, slurmTime: '5', interface: '10.0.0.0/8' }, 'slurm'],
])('%j selects %s', (options, name) => {
  expect(selectRuntime(options).name).toBe(name);
});

test.each([
  [{ hosts: 'a', slurm: true }, /hosts and slurm both/],
  [{ hosts: '' }, /at least one host/],
  [{ slurmPartition: 'short' }, /only with --slurm/],
  [{ slurm: true, sshConfig: 'file' }, /only with --hosts or --hostfile$/],
  [{ runtime: slurm({ mode: 'srun' }) }, /mode must be "batch" or "steps"/],
  [{ hosts: 'a', portRange: '9-1' }, /--port-range takes/],
  [{ hosts: 'a', interface: '10.0.0.0/33' }, /--interface takes/],
  [{ slurm: true, driverAddress: 'a:80' }, /--driver-address takes/],
  [{ runtime: ssh({ hosts: ['a'] }), remoteNode: 'node' }, /pass it to ssh\(\)/],
  [{ runtime: ssh({ hosts: ['a'], placement: () => [] }) }, /placement must be/],
  [{ runtime: slurm({ partiton: 'short' }) }, /unknown option "partiton"/],
  [{ runtime: slurm({ extraArgs: '--gpus=1' }) }, /extraArgs must be a list/],
])('%j is refused', (options, message) => {
  expect(() => selectRuntime(options)).toThrow(message);
});
