import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import { createServer } from 'node:tls';
import { CodedError } from '#api/errors.js';
import { bindInRange } from '#protocol/network.js';
import type { BaseBoot } from '../network-options.js';
import { TLS_OPTIONS } from './bootstrap.js';
import type { Ticket } from './bootstrap.js';

/** Strangers must not use up the driver's descriptors. A large fleet that dials all addresses at once stays below this. */
const MAX_UNPROVEN = 2048;

const nameOf = (socket: Socket): string => `${socket.remoteAddress} ${socket.remotePort} ${socket.localAddress}`;

/** The driver's port for agents. It speaks TLS, since a host has no ZeroMQ until it has fetched the addon from here. */
export class Hub {
  /** Gets each connection that has proved the key. */
  onCall?: (socket: Socket) => void;
  private readonly key = randomBytes(32);
  private readonly sockets = new Set<Socket>();
  /** Those that have yet to prove the key, oldest first. */
  private readonly unproven = new Map<string, Socket>();
  private readonly server = createServer({ ...TLS_OPTIONS, pskCallback: () => this.key, noDelay: true });

  private constructor(
    private readonly hosts: string[],
    private readonly maxUnproven: number,
  ) {
    this.server.on('connection', (socket: Socket) => this.onConnection(socket));
    this.server.on('tlsClientError', (_, socket) => socket.destroy());
    this.server.on('secureConnection', (socket) => {
      this.unproven.delete(nameOf(socket));
      this.onCall?.(socket.on('error', () => {}));
    });
  }

  static async open({ driver, network }: BaseBoot, maxUnproven = MAX_UNPROVEN): Promise<Hub> {
    const hub = new Hub(driver.hosts, maxUnproven);
    try {
      await bindInRange(network.ports, (port) => once(hub.server.listen({ port, backlog: 4096 }), 'listening'));
    } catch (error) {
      throw new CodedError('LAUNCH_FAILED', `the driver cannot listen: ${(error as Error).message}`);
    }
    // A connection that cannot be accepted is one failed launch, which its launcher reports.
    hub.server.on('error', () => {});
    return hub;
  }

  get ticket(): string {
    const { port } = this.server.address() as AddressInfo;
    return JSON.stringify({ hosts: this.hosts, port, key: this.key.toString('hex') } satisfies Ticket);
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    for (const socket of this.sockets) socket.destroy();
    await closed;
  }

  private onConnection(socket: Socket): void {
    const name = nameOf(socket);
    this.sockets.add(socket);
    this.unproven.set(name, socket);
    socket.on('close', () => {
      this.sockets.delete(socket);
      if (this.unproven.get(name) === socket) this.unproven.delete(name);
    });
    for (const [oldest, stranger] of this.unproven) {
      if (this.unproven.size <= this.maxUnproven) break;
      this.unproven.delete(oldest);
      stranger.destroy();
    }
  }
}
