import { Push } from 'zeromq';
import type { EvaluatorId } from '#protocol/messages.js';
import { connecting } from '#protocol/network.js';
import type { Network } from '#protocol/network.js';
import { SENDING, post, watchConnection } from '#protocol/sockets.js';
import type { PeerSockets } from './ports.js';

/** One attempt's outgoing sockets, each opened when first used. Closing them discards what is still queued. */
export function connectPeers(
  addresses: Map<EvaluatorId, string>,
  network: Network | undefined,
  onLost: (peer: EvaluatorId) => void,
): PeerSockets {
  const sockets = new Map<EvaluatorId, Push>();
  let closed = false;
  const open = (peer: EvaluatorId): Push => {
    const socket = new Push({ ...SENDING, ...connecting(network, network?.linkTimeoutMs) });
    watchConnection(socket, () => onLost(peer));
    socket.connect(addresses.get(peer)!);
    sockets.set(peer, socket);
    return socket;
  };
  return {
    send(peer, parts) {
      if (!closed) post(sockets.get(peer) ?? open(peer), parts);
    },
    close() {
      closed = true;
      for (const socket of sockets.values()) socket.close();
    },
  };
}
