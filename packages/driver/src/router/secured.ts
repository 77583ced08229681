import { Context, Router } from 'zeromq';
import { CodedError } from '#api/errors.js';
import { bindTcp, listening } from '#protocol/network.js';
import type { Network } from '#protocol/network.js';
import { openGate } from '#protocol/security.js';
import { RECEIVING, SENDING } from '#protocol/sockets.js';

// A context has one gate, so imru keeps a context apart from the host program's. Runs share it: a context's threads
// last as long as the process.
let context: Context | undefined;
let users = 0;
let gate: Promise<(() => void) | void> = Promise.resolve();

export interface SecuredRouter {
  socket: Router;
  port: number;
  close(): Promise<void>;
}

/** A socket of the driver's on every interface, which admits only holders of the network's key. */
export async function openSecuredRouter(network: Network): Promise<SecuredRouter> {
  context ??= new Context({ blocky: false });
  if (users++ === 0) gate = gate.then(() => openGate(context));
  await gate;
  const socket = new Router({ ...SENDING, ...RECEIVING, ...listening(network), context });
  const close = async (): Promise<void> => {
    socket.close();
    if (--users === 0) await (gate = gate.then((closeGate) => closeGate?.()));
  };
  try {
    return { socket, port: await bindTcp(socket, network.ports), close };
  } catch (error) {
    await close();
    throw new CodedError('LAUNCH_FAILED', `the driver cannot listen: ${(error as Error).message}`);
  }
}
