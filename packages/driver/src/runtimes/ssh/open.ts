import { openNetwork } from '../../deploy/network-options.js';
import { Payload } from '../../deploy/payload.js';
import { spread } from '../placement.js';
import type { Check, RuntimeContext } from '../runtime.js';
import { checkHosts } from './checks.js';
import { SshCluster } from './cluster.js';
import { Host } from './host.js';
import { normalizeHosts } from './hosts.js';
import type { SshOptions } from './options.js';

export async function openSsh(options: SshOptions, context: RuntimeContext): Promise<SshCluster> {
  const cluster = new SshCluster(await prepareHosts(options, context), options.placement ?? spread, context);
  await cluster.connect();
  return cluster;
}

export async function checkSsh(options: SshOptions, context: RuntimeContext): Promise<Check[]> {
  return checkHosts(await prepareHosts(options, context));
}

async function prepareHosts(options: SshOptions, context: RuntimeContext): Promise<Host[]> {
  const { sshConfig, remoteNode } = options;
  const settings = { sshConfig, remoteNode, boot: await openNetwork(options, context), payload: new Payload() };
  return normalizeHosts(options.hosts).map((spec) => new Host(spec, settings, context));
}
