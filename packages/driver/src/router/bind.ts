import { Router } from 'zeromq';
import type { Network } from '#protocol/network.js';
import { RECEIVING, SENDING } from '#protocol/sockets.js';
import type { Receiver, Sender } from '#protocol/sockets.js';
import { openSecuredRouter } from './secured.js';

/** A Unix socket's address, or every interface of the machine. */
export type Place = string | Network;

export interface BoundRouter {
  socket: Sender & Receiver;
  /** 0 for a Unix socket. */
  port: number;
  /** Makes a Unix socket's file again, once it has been deleted. Connections stay. */
  rebind?(): void;
  close(): Promise<void> | void;
}

export async function bindRouter(place: Place): Promise<BoundRouter> {
  if (typeof place !== 'string') return openSecuredRouter(place);
  const socket = new Router({ ...SENDING, ...RECEIVING, backlog: 4096 });
  try {
    socket.bindSync(place);
  } catch (error) {
    socket.close();
    throw error;
  }
  return { socket, port: 0, rebind: () => socket.bindSync(place), close: () => socket.close() };
}
