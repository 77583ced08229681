import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Router } from 'zeromq';
import { probe } from './network.js';

test('more probes at once than ZeroMQ has sockets for all get their answers', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const listener = new Router({ linger: 0 });
  onTestFinished(() => [silent, listener].forEach((server) => server.close()));
  await listener.bind('tcp://127.0.0.1:*');
  const at = (port) => ({ hosts: Array(4).fill('127.0.0.1'), port });
  const unanswered = Array.from({ length: 100 }, () => probe(at(silent.address().port), 50));
  const answered = probe(at(Number(listener.lastEndpoint.split(':').at(-1))), 60_000);
  expect(new Set(await Promise.all(unanswered))).toEqual(new Set([undefined]));
  expect(await answered).toBe('127.0.0.1');
});
