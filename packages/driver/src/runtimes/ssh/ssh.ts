import { checkRemoteOptions, openNetwork } from '../../deploy/network-options.js';
import type { RemoteOptions } from '../../deploy/network-options.js';
import { Payload } from '../../deploy/payload.js';
import { RUNTIME_RULES } from '../../options.js';
import type { Rule } from '../../options.js';
import { spread } from '../placement.js';
import type { Placement } from '../placement.js';
import type { Runtime, RuntimeContext } from '../runtime.js';
import { checkHosts } from './checks.js';
import { SshCluster } from './cluster.js';
import { Host } from './host.js';
import { normalizeHosts } from './hosts.js';
import type { SshHost } from './hosts.js';

export interface SshOptions extends RemoteOptions {
  hosts: readonly (string | SshHost)[];
  /** A file in place of `~/.ssh/config`. */
  sshConfig?: string;
  placement?: Placement;
}

const RULES: Record<string, Rule> = {
  hosts: ['a list', Array.isArray],
  sshConfig: RUNTIME_RULES.sshConfig,
  placement: ['an object with a place method', (value) => typeof (value as Placement | null)?.place === 'function'],
};

/** Evaluators on other hosts, through the system's `ssh`. A host needs only Node. */
export function ssh(options: SshOptions): Runtime {
  const prepare = async (context: RuntimeContext): Promise<Host[]> => {
    const { sshConfig, remoteNode } = options;
    const settings = { sshConfig, remoteNode, boot: await openNetwork(options, context), payload: new Payload() };
    return normalizeHosts(options.hosts).map((spec) => new Host(spec, settings, context));
  };
  return {
    name: 'ssh',
    validate() {
      normalizeHosts(options.hosts);
      checkRemoteOptions(options, RULES);
    },
    async open(context) {
      const cluster = new SshCluster(await prepare(context), options.placement ?? spread, context);
      await cluster.connect();
      return cluster;
    },
    check: async (context) => checkHosts(await prepare(context)),
  };
}
