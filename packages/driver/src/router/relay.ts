// The process behind `relayRouter`.
import { post, readAll } from '#protocol/sockets.js';
import { bindRouter } from './bind.js';
import type { BoundRouter } from './bind.js';
import type { FromRelay, ToRelay } from './relayed.js';

let router: BoundRouter;
const tell = (message: FromRelay): void => void process.send!(message);

async function obey(message: ToRelay): Promise<void> {
  if (message === 'rebind') return router.rebind?.();
  if ('parts' in message) return post(router.socket, message.parts);
  router = await bindRouter(message.bind);
  tell({ port: router.port });
  await readAll(router.socket, (parts) => tell({ parts }));
}

process.on('message', (order: ToRelay) => void obey(order).catch(({ message }: Error) => tell({ problem: message })));
// An ordinary exit can hang in ZeroMQ's threads.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
