import { Push } from 'zeromq';
import type { EvaluatorId } from '#protocol/ids.js';
import { connecting } from '#protocol/network.js';
import type { Network } from '#protocol/network.js';
import { SENDING, post, watchConnection } from '#protocol/sockets.js';
import type { PeerSockets } from './ports.js';

interface Outgoing {
  socket: Push;
  /** Set while an attempt uses the socket. */
  onLost?: () => void;
}

/**
 * An evaluator's outgoing sockets, each opened when first used. A TCP connection can be dead and not show it, so each
 * attempt has fresh ones. A Unix socket cannot, so it serves the next attempt too, which drops the frames still in it.
 */
export class OutgoingSockets {
  /** The Unix sockets that have never lost their connection, by address. */
  private readonly reusable = new Map<string, Outgoing>();

  constructor(private readonly network: Network | undefined) {}

  /** For one attempt, after the one before has closed its own. */
  connect(addresses: Map<EvaluatorId, string>, onLost: (peer: EvaluatorId) => void): PeerSockets {
    this.closeAllBut(new Set(addresses.values()));
    const used = new Map<EvaluatorId, Outgoing>();
    let closed = false;
    const take = (peer: EvaluatorId): Outgoing => {
      const address = addresses.get(peer)!;
      const outgoing = this.reusable.get(address) ?? this.open(address);
      outgoing.onLost = () => onLost(peer);
      used.set(peer, outgoing);
      return outgoing;
    };
    return {
      send(peer, parts) {
        if (!closed) post((used.get(peer) ?? take(peer)).socket, parts);
      },
      close: () => {
        closed = true;
        for (const [peer, outgoing] of used) {
          outgoing.onLost = undefined;
          if (this.reusable.get(addresses.get(peer)!) !== outgoing) outgoing.socket.close();
        }
        used.clear();
      },
    };
  }

  /** Closing a socket discards what is still queued. */
  closeAllBut(kept: ReadonlySet<string> = new Set()): void {
    for (const [address, { socket }] of this.reusable) {
      if (kept.has(address)) continue;
      this.reusable.delete(address);
      socket.close();
    }
  }

  private open(address: string): Outgoing {
    const { network, reusable } = this;
    const outgoing: Outgoing = { socket: new Push({ ...SENDING, ...connecting(network, network?.linkTimeoutMs) }) };
    watchConnection(outgoing.socket, () => {
      if (reusable.get(address) === outgoing) reusable.delete(address);
      if (outgoing.onLost) outgoing.onLost();
      else outgoing.socket.close();
    });
    outgoing.socket.connect(address);
    if (!network) reusable.set(address, outgoing);
    return outgoing;
  }
}
