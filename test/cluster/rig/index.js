// A cluster on one machine, for tests and benchmarks. It needs root.
//
//   const cluster = await startCluster({ hosts: 8 });
//   await startSsh(cluster.driver, cluster.hosts);
//   await Promise.all(cluster.hosts.map((host) => cluster.network.shape(host, '1gbit')));
//   await cluster.driver.run(['ssh', 'host1', 'node', '--version']);
//   await cluster.close();
import { CHECKOUT } from './host.js';
import { Network } from './network.js';

export { AS_USER, CHECKOUT, until } from './host.js';
export { documentedManifest, startKubernetes } from './kubernetes/index.js';
export { startController, startSlurm } from './slurm.js';
export { LOGIN_BIN, makeKey, startSsh } from './sshd.js';

/** Boots `driver`, which alone sees the checkout, and `host1` to `hostN`. All see the folders in `visible`. */
export async function startCluster({ hosts = 3, visible = [] } = {}) {
  if (process.getuid() !== 0) throw new Error('The test cluster needs root, to make network namespaces.');
  const network = await Network.create();
  const names = Array.from({ length: hosts }, (_, i) => `host${i + 1}`);
  const booting = [network.add('driver', [CHECKOUT, ...visible]), ...names.map((name) => network.add(name, visible))];
  try {
    const [driver, ...others] = await Promise.all(booting);
    return { network, driver, hosts: others, close: () => network.close() };
  } catch (error) {
    await Promise.allSettled(booting);
    await network.close();
    throw error;
  }
}
