import { isMainThread } from 'node:worker_threads';
import type { BoundRouter, Place } from './bind.js';
import { relayRouter } from './relayed.js';

/**
 * A listening socket of the driver's. ZeroMQ's addon aborts the whole process when a thread is terminated while it uses
 * a socket, so a driver in a worker thread leaves its sockets to a child process.
 */
export function openRouter(place: Place): Promise<BoundRouter> {
  return isMainThread ? import('./bind.js').then(({ bindRouter }) => bindRouter(place)) : relayRouter(place);
}
