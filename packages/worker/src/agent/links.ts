// All of the agent that needs ZeroMQ. It is imported once the addon is installed.
import { existsSync } from 'node:fs';
import { Router, context, curveKeyPair } from 'zeromq';
import type { AgentBoot } from '#protocol/agent.js';
import { bindTcp, listening, ownAddresses, probe, tcpAddress } from '#protocol/network.js';
import type { Target } from '#protocol/network.js';
import { openGate } from '#protocol/security.js';
import { readAll } from '#protocol/sockets.js';

export { probe };

context.blocky = false;

/** With a tunnel to fall back on, a silent address is not worth a long wait. */
const DRIVER_PROBE_MS = { tunnel: 2000, direct: 8000 };

/** It has keys of its own, so that a probe cannot take another host's beacon, at the same address, for this one. */
export async function openBeacon({ network, only }: AgentBoot): Promise<Target> {
  // The address at which SSH reached the host is known to lead somewhere.
  const reached = process.env.SSH_CONNECTION?.split(' ')[2];
  const own = ownAddresses(only);
  if (own.length === 0) throw new Error(`it has no address on ${only}; mend --interface`);
  const first = own.filter((host) => host === reached && host !== '::1' && !host.startsWith('127.'));
  const keys = curveKeyPair();
  await openGate();
  const beacon = new Router({ linger: 0, ...listening({ ...network, keys }) });
  const port = await bindTcp(beacon, network.ports);
  // Nothing is sent to it. Reading keeps it from being collected.
  void readAll(beacon, () => {});
  return { hosts: [...new Set([...first, ...own])], port, keys };
}

/** The endpoint of the driver's control socket that works from here. */
export async function findDriver({ driver, tunnel }: AgentBoot): Promise<string> {
  const forwarded = tunnel !== undefined && existsSync(tunnel);
  const host = await probe(driver, forwarded ? DRIVER_PROBE_MS.tunnel : DRIVER_PROBE_MS.direct);
  if (host !== undefined) return tcpAddress(host, driver.port);
  if (forwarded) return `ipc://${tunnel}`;
  const tried = `port ${driver.port} at ${driver.hosts.join(', ')}`;
  throw new Error(`it cannot reach the driver (${tried})${tunnel ? ', and sshd did not open a forward' : ''}`);
}
