import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { badOption } from '#api/errors.js';
import { createApp } from './app.js';
import { createAdaptorServer } from './hono.js';

export interface Dashboard {
  /** With the token. */
  url: string;
  close(): Promise<void>;
}

/** Serves the store at `home` on loopback. Port 0 takes a free one. */
export async function serveDashboard(home: string, port = 0): Promise<Dashboard> {
  const token = randomBytes(24).toString('hex');
  const server = createAdaptorServer({ fetch: createApp(home, token), overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(({ code, message }: NodeJS.ErrnoException) => {
    const cause = code === 'EADDRINUSE' ? 'it is in use' : message;
    throw badOption(`cannot listen on port ${port} (${cause}); give another --port, or none to take a free one`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
