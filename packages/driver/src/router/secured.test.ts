import { expect, test } from 'vitest';
import { Dealer, curveKeyPair } from 'zeromq';
import { connecting, tcpAddress } from '#protocol/network.js';
import { openSecuredRouter } from './secured.js';

// A socket used from two threads aborts the process, here within about a dozen turns.
test('the gate closes while its clients leave, and opens again at once', async () => {
  const network = { keys: curveKeyPair(), linkTimeoutMs: 60_000, driverTimeoutMs: 60_000 };
  for (let turn = 0; turn < 50; turn++) {
    const router = await openSecuredRouter(network);
    const clients = Array.from({ length: 20 }, () => new Dealer({ linger: 0, ...connecting(network) }));
    for (const client of clients) {
      client.connect(tcpAddress('127.0.0.1', router.port));
      await client.send(String(turn));
    }
    for (let i = 0; i < clients.length; i++) expect(String((await router.socket.receive())[1])).toBe(String(turn));
    for (const client of clients) client.close();
    await router.close();
  }
});
