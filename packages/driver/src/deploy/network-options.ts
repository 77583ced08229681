import { curveKeyPair } from 'zeromq';
import type { AgentBoot } from '#protocol/agent.js';
import { ownAddresses } from '#protocol/network.js';
import type { RuntimeContext } from '../runtimes/runtime.js';
import { parsePorts } from './remote-options.js';
import type { RemoteOptions } from './remote-options.js';

/** A link must not be dropped merely because a loaded host was slow to answer. */
const MIN_LINK_TIMEOUT_MS = 3000;
const DRIVER_TIMEOUT_FACTOR = 3;

export type BaseBoot = Omit<AgentBoot, 'worker' | 'addons' | 'koffi'>;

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
