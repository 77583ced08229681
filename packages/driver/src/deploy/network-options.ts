import { isIP } from 'node:net';
import { curveKeyPair } from 'zeromq';
import { badOption } from '#engine/plan.js';
import type { AgentBoot } from '#protocol/agent.js';
import { ownAddresses } from '#protocol/network.js';
import type { Network } from '#protocol/network.js';
import { REMOTE_RULES, checkOptions } from '../options.js';
import type { Rule } from '../options.js';
import type { RuntimeContext } from '../runtimes/runtime.js';

/** What SSH and Slurm have in common. */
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

/** A link must not be dropped merely because a loaded host was slow to answer. */
const MIN_LINK_TIMEOUT_MS = 3000;
const DRIVER_TIMEOUT_FACTOR = 3;

/** `rules` are for the runtime's own options. */
export function checkRemoteOptions(options: RemoteOptions, rules: Record<string, Rule>): void {
  checkOptions(options, { ...REMOTE_RULES, ...rules });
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

function parsePorts(range: string | undefined): Network['ports'] {
  if (range === undefined) return undefined;
  const [first = 0, last = 0] = /^(\d+)[-:](\d+)$/.exec(range)?.slice(1).map(Number) ?? [];
  if (first >= 1 && first <= last && last <= 65_535) return [first, last];
  throw badOption(`--port-range takes two ports, such as 20000-20100, not "${range}"`);
}

export type BaseBoot = Omit<AgentBoot, 'worker' | 'addons'>;

/** Makes the run's keys, opens the driver's control socket, and returns what every agent is told. */
export async function openNetwork(options: RemoteOptions, context: RuntimeContext): Promise<BaseBoot> {
  const linkTimeoutMs = Math.max(MIN_LINK_TIMEOUT_MS, context.heartbeatTimeoutMs);
  const keys = options.encryption === false ? undefined : curveKeyPair();
  if (!keys)
    context.warn('encryption is off: anyone who can reach this run’s ports can read its data and take part in it');
  const network = {
    keys,
    ports: parsePorts(options.portRange),
    linkTimeoutMs,
    driverTimeoutMs: DRIVER_TIMEOUT_FACTOR * linkTimeoutMs,
  };
  const port = await context.listenTcp(network);
  // The driver may lie outside the network that the hosts are limited to.
  const preferred = ownAddresses(options.interface);
  const hosts = options.driverAddress ? [options.driverAddress] : preferred.length > 0 ? preferred : ownAddresses();
  return { network, only: options.interface, driver: { hosts, port, keys }, beatIntervalMs: context.beatIntervalMs };
}
