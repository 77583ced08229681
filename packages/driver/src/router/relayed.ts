import { fork } from 'node:child_process';
import { on, once } from 'node:events';
import { CodedError } from '#api/errors.js';
import type { BoundRouter, Place } from './bind.js';

export type ToRelay = { bind: Place } | { parts: (Uint8Array | string)[] } | 'rebind';
export type FromRelay = { port: number } | { problem: string } | { parts: Buffer[] };

/** A socket that a child process holds. That process ends when this thread does. */
export async function relayRouter(place: Place): Promise<BoundRouter> {
  // Detached, it does not get the Ctrl-C that the host program may want to handle.
  const child = fork(new URL('relay.js', import.meta.url), {
    detached: true,
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const ended = new AbortController();
  const gone = once(child, 'close')
    .then(([code, signal]) => String(signal ?? `exit code ${code}`))
    .catch(({ message }: Error) => message)
    .finally(() => ended.abort());
  const messages = on(child, 'message', { signal: ended.signal }) as AsyncIterator<[FromRelay], [FromRelay]>;
  const tell = (message: ToRelay): void => {
    if (child.connected) child.send(message, () => {});
  };
  const hear = async (): Promise<FromRelay> => {
    const message = await messages.next().then(
      ({ value }) => value[0],
      async () => ({ problem: `the process that holds the driver's socket has ended (${await gone})` }),
    );
    if ('problem' in message) throw new CodedError('LAUNCH_FAILED', message.problem);
    return message;
  };
  const socket = {
    closed: false,
    send: async (parts: (Uint8Array | string)[]) => tell({ parts }),
    receive: async () => ((await hear()) as { parts: Buffer[] }).parts,
  };
  const close = async (): Promise<void> => {
    socket.closed = true;
    child.kill('SIGKILL');
    await gone;
  };
  try {
    tell({ bind: place });
    const { port } = (await hear()) as { port: number };
    return { socket, port, rebind: () => tell('rebind'), close };
  } catch (error) {
    await close();
    throw error;
  }
}
