import { isIP } from 'node:net';
import { badOption } from '#api/errors.js';
import type { Network } from '#protocol/network.js';
import { FLAG, TEXT, checkOptions } from '../option-rules.js';
import type { Rule } from '../option-rules.js';
import { rulesOf } from '../runtimes/kind.js';
import type { Flag } from '../runtimes/kind.js';

/** What the runtimes for other hosts have in common. */
export interface RemoteOptions {
  /** Node's path on the hosts, when it is not on their PATH. */
  remoteNode?: string;
  /** Limits the hosts' addresses to an interface (`ib0`) or a block (`10.1.0.0/16`). By default, all are tried. */
  interface?: string;
  /** The driver's address, as the hosts reach it. By default, all of its addresses are tried. */
  driverAddress?: string;
  /** The ports to listen on, as `20000-20100`. A host needs one for each evaluator and agent; the driver needs two. */
  portRange?: string;
  /** When false, links are neither encrypted nor authenticated: anyone who reaches a port can take part in the run. */
  encryption?: boolean;
}

export const REMOTE_FLAGS: Record<keyof RemoteOptions, Flag> = {
  remoteNode: { rule: TEXT, value: '<path>', help: "Node's path on the hosts, if it is off their PATH" },
  interface: { rule: TEXT, value: '<name|cidr>', help: 'the network between hosts (default: all are tried)' },
  driverAddress: { rule: TEXT, value: '<address>', help: 'where hosts reach this machine (default: all are tried)' },
  portRange: { rule: TEXT, value: '<a-b>', help: 'the ports to listen on' },
  encryption: {
    rule: FLAG,
    help: 'encrypt and authenticate every link (default)',
    negatedHelp: 'do neither: anyone who reaches a port can take part in the run',
  },
};

/** `rules` are for the runtime's own options. */
export function checkRemoteOptions(options: RemoteOptions, rules: Record<string, Rule>): void {
  checkOptions(options, { ...rulesOf(REMOTE_FLAGS), ...rules });
  parsePorts(options.portRange);
  const [base = '', bits] = options.interface?.split('/') ?? [];
  if (bits !== undefined && !(isIP(base) && /^\d+$/.test(bits) && Number(bits) <= (isIP(base) === 4 ? 32 : 128))) {
    throw badOption(
      `--interface takes a name such as eth0, or a block such as 10.1.0.0/16, not "${options.interface}"`,
    );
  }
  const { driverAddress } = options;
  if (driverAddress !== undefined && !isIP(driverAddress) && !/^[a-z\d][\w.-]*$/i.test(driverAddress)) {
    throw badOption(`--driver-address takes an address or a host name, with no port, not "${driverAddress}"`);
  }
}

export function parsePorts(range: string | undefined): Network['ports'] {
  if (range === undefined) return undefined;
  const [first = 0, last = 0] = /^(\d+)[-:](\d+)$/.exec(range)?.slice(1).map(Number) ?? [];
  if (first >= 1 && first <= last && last <= 65_535) return [first, last];
  throw badOption(`--port-range takes two ports, such as 20000-20100, not "${range}"`);
}
