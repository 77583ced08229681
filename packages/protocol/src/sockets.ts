import type { Socket } from 'zeromq';

export interface Sender {
  readonly closed: boolean;
  send(parts: (Uint8Array | string)[]): Promise<void>;
}

export interface Receiver {
  readonly closed: boolean;
  receive(): Promise<Buffer[]>;
}

/**
 * No queue limits: credits bound what is in flight, so a send never blocks or overlaps another, and a busy process
 * never fills a queue and so looks dead. Nothing lingers once a socket is closed.
 */
export const SENDING = { linger: 0, sendHighWaterMark: 0, sendTimeout: 0 } as const;
export const RECEIVING = { linger: 0, receiveHighWaterMark: 0 } as const;

/** A message to a peer that is gone is dropped. The loss is noticed through its exit, its silence or its link. */
export function post(socket: Sender, parts: (Uint8Array | string)[]): void {
  if (!socket.closed) socket.send(parts).catch(() => {});
}

/** Hands over every message, until the socket is closed. */
export async function readAll(socket: Receiver, onMessage: (parts: Buffer[]) => void): Promise<void> {
  while (!socket.closed) {
    let parts: Buffer[];
    try {
      parts = await socket.receive();
    } catch (error) {
      if (socket.closed) return;
      throw error;
    }
    onMessage(parts);
    // V8 may have moved the promise that brought the list to the old generation, which would keep the parts alive.
    parts.length = 0;
  }
}

/** Peers bind before anyone learns their address, so a connection that fails this often will not come up. */
const MAX_CONNECT_RETRIES = 3;

/** Calls back when the connection breaks or cannot be made. ZeroMQ would reconnect, but messages may be lost by then. */
export function watchConnection(socket: Socket, onLost: () => void): void {
  let retries = 0;
  socket.events.on('disconnect', onLost);
  socket.events.on('connect:retry', () => {
    if (++retries === MAX_CONNECT_RETRIES) onLost();
  });
}
