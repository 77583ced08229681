import { checkRemoteOptions } from '../../deploy/remote-options.js';
import { TEXT, TEXTS } from '../../option-rules.js';
import type { Rule } from '../../option-rules.js';
import type { RuntimeKind } from '../kind.js';
import type { Placement } from '../placement.js';
import type { Runtime } from '../runtime.js';
import { normalizeHosts, readHostfile } from './hosts.js';
import type { SshOptions } from './options.js';

const RULES: Record<string, Rule> = {
  hosts: ['a list', Array.isArray],
  sshConfig: TEXT,
  placement: ['an object with a place method', (value) => typeof (value as Placement | null)?.place === 'function'],
};

/** Evaluators on other hosts, through the system's `ssh`. A host needs only Node. */
export function ssh(options: SshOptions): Runtime {
  return {
    name: 'ssh',
    validate() {
      normalizeHosts(options.hosts);
      checkRemoteOptions(options, RULES);
    },
    open: async (context) => (await import('./open.js')).openSsh(options, context),
    check: async (context) => (await import('./open.js')).checkSsh(options, context),
  };
}

export interface SshFlags {
  /** A list, or names with commas between them. */
  hosts?: string | readonly string[];
  /** A file with a line for each host: `HOST [slots=N] [address=IP]`. */
  hostfile?: string;
  sshConfig?: string;
}

export const SSH: RuntimeKind<SshFlags> = {
  factory: 'ssh()',
  chosenBy: ['hosts', 'hostfile'],
  flags: {
    hosts: { rule: TEXTS, value: '<a,b>', help: 'run evaluators on these hosts, over SSH' },
    hostfile: { rule: TEXT, value: '<file>', path: true, help: 'the same, from lines of HOST [slots=N] [address=IP]' },
    sshConfig: { rule: TEXT, value: '<file>', path: true, help: 'in place of ~/.ssh/config' },
  },
  create({ hosts = [], hostfile, ...others }) {
    const listed = typeof hosts === 'string' ? hosts.split(',').filter((name) => name.trim()) : hosts;
    return ssh({ ...others, hosts: hostfile === undefined ? listed : readHostfile(hostfile) });
  },
};
