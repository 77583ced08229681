import { randomInt } from 'node:crypto';
import { BlockList, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { Dealer } from 'zeromq';
import type { Socket } from 'zeromq';
import { clientOptions, serverOptions } from './security.js';
import type { Keys } from './security.js';

/** How a run's processes use TCP. */
export interface Network {
  /** Absent only when the user has turned encryption off. */
  keys?: Keys;
  /** The ports to listen on, both ends included. By default the system picks. */
  ports?: [first: number, last: number];
  /** How long a link between evaluators may be silent. */
  linkTimeoutMs: number;
  /** How long the driver's host may be silent before what runs elsewhere ends itself. */
  driverTimeoutMs: number;
}

/** Options for a socket that listens. The network is absent on one machine, where file modes guard the sockets. */
export function listening(network: Network | undefined): object {
  return network ? { ...serverOptions(network.keys), ipv6: true, backlog: 4096 } : {};
}

/** With `timeoutMs`, ZeroMQ's own thread drops the connection when the other host falls silent. */
export function connecting(network: Network | undefined, timeoutMs?: number): object {
  if (!network) return {};
  const heartbeats = timeoutMs && { heartbeatInterval: Math.ceil(timeoutMs / 4), heartbeatTimeout: timeoutMs };
  // Keep-alives stop a NAT or a firewall from forgetting a quiet connection.
  const keepalive = { tcpKeepalive: 1, tcpKeepaliveIdle: 30 };
  const connectTimeout = Math.ceil(network.linkTimeoutMs / 3);
  return { ...clientOptions(network.keys), ipv6: true, connectTimeout, ...keepalive, ...heartbeats };
}

export function tcpAddress(host: string, port: number): string {
  return `tcp://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Listens on every interface, and returns the port. */
export async function bindTcp(socket: Socket, ports: Network['ports']): Promise<number> {
  await bindInRange(ports, (port) => socket.bind(`tcp://*:${port || '*'}`));
  return Number(socket.lastEndpoint!.split(':').at(-1));
}

/** Tries ports until one is free. With no range it tries 0, which leaves the choice to the system. */
export async function bindInRange(ports: Network['ports'], bind: (port: number) => Promise<unknown>): Promise<void> {
  const [first, last] = ports ?? [0, 0];
  const count = last - first + 1;
  const offset = randomInt(count);
  for (let i = 0; i < count; i++) {
    try {
      await bind(first + ((offset + i) % count));
      return;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
  throw new Error(`no port from ${first} to ${last} is free; widen --port-range`);
}

/** This machine's addresses, likeliest first. `only` is an interface's name or a CIDR block. */
export function ownAddresses(only?: string): string[] {
  const [base, bits] = only?.split('/') ?? [];
  const familyOf = (address: string) => (isIPv6(address) ? 'ipv6' : 'ipv4');
  const block = new BlockList();
  if (bits) block.addSubnet(base!, Number(bits), familyOf(base!));
  const found = Object.entries(networkInterfaces()).flatMap(([name, addresses = []]) =>
    addresses.filter(
      ({ address, scopeid }) => !scopeid && (!only || name === only || block.check(address, familyOf(address))),
    ),
  );
  const rank = ({ internal, family }: (typeof found)[number]): number =>
    2 * Number(internal) + Number(family === 'IPv6');
  return found.sort((a, b) => rank(a) - rank(b)).map(({ address }) => address);
}

/** Where a listener may be found, and the keys by which it is known. */
export interface Target {
  hosts: string[];
  port: number;
  keys?: Keys;
}

/** Once one address works, how long those listed before it may still take. */
const SETTLE_MS = 100;

/** Each address that is being tried takes three of the 1,023 sockets that ZeroMQ allows, and closing frees them late. */
const MAX_OPEN_ADDRESSES = 96;
let openAddresses = 0;
const waitingProbes: (() => void)[] = [];

/** Tries all of a target's addresses at once, and returns the earliest listed at which it completes a handshake. */
export async function probe(target: Target, timeoutMs: number): Promise<string | undefined> {
  const hosts = target.hosts.slice(0, MAX_OPEN_ADDRESSES);
  while (openAddresses + hosts.length > MAX_OPEN_ADDRESSES) await new Promise<void>((wake) => waitingProbes.push(wake));
  openAddresses += hosts.length;
  try {
    return await tryAddresses({ ...target, hosts }, timeoutMs);
  } finally {
    openAddresses -= hosts.length;
    for (const wake of waitingProbes.splice(0)) wake();
  }
}

async function tryAddresses({ hosts, port, keys }: Target, timeoutMs: number): Promise<string | undefined> {
  const working = new Set<string>();
  const sockets: Dealer[] = [];
  const timers: NodeJS.Timeout[] = [];
  await new Promise<void>((decide) => {
    timers.push(setTimeout(decide, hosts.length > 0 ? timeoutMs : 0));
    const refused = new Set<string>();
    for (const host of hosts) {
      const socket = new Dealer({ linger: 0, ipv6: true, ...clientOptions(keys) });
      sockets.push(socket);
      socket.events.on('handshake', () => {
        working.add(host);
        timers.push(setTimeout(decide, host === hosts[0] ? 0 : SETTLE_MS));
      });
      socket.events.on('connect:retry', () => refused.add(host).size === new Set(hosts).size && decide());
      socket.connect(tcpAddress(host, port));
    }
  });
  for (const timer of timers) clearTimeout(timer);
  for (const socket of sockets) socket.close();
  return hosts.find((host) => working.has(host));
}
