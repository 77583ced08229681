import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { BOOTSTRAP } from './bootstrap.js';
import { Hub } from './hub.js';

const HOST = '127.0.0.1';
/** In place of the agent: it exits with a code of its own when the driver speaks again. */
const AGENT = `${JSON.stringify('IMRU_LINK.on("data", () => process.exit(42)).write("running")')}\n`;

async function openHub(maxUnproven?: number) {
  const hub = await Hub.open({ driver: { hosts: [HOST] }, network: {} }, maxUnproven);
  onTestFinished(() => hub.close());
  const called = new Promise((resolve) => {
    hub.onCall = (socket) => socket.once('data', () => socket.once('data', () => resolve(socket)).write(AGENT));
  });
  return { called, ticket: JSON.parse(hub.ticket) };
}

function boot(ticket) {
  const child = spawn(process.execPath, ['-e', BOOTSTRAP, '7']);
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdin.end(JSON.stringify(ticket));
  return once(child, 'close').then(([code]) => code);
}

test('connections that prove no key are bounded, and push no agent out', async () => {
  const { called, ticket } = await openHub(2);
  const exit = boot(ticket);
  const link = await called;
  const idlers = [];
  for (let i = 0; i < 4; i++) {
    const socket = connect(ticket.port, HOST).on('error', () => {});
    idlers.push({ socket, closed: new Promise((resolve) => socket.resume().on('close', resolve)) });
    await once(socket, 'connect');
  }
  await Promise.all(idlers.slice(0, 2).map(({ closed }) => closed));
  link.write('end');
  expect(await exit).toBe(42);
  expect(idlers.map(({ socket }) => socket.closed)).toEqual([true, true, false, false]);
});

test('an agent whose first call is cut off, as by a network that is not ready, calls again', async () => {
  const { called, ticket } = await openHub();
  let calls = 0;
  const relay = createServer((socket) => {
    if (++calls === 1) return void socket.destroy();
    const onward = connect(ticket.port, HOST).on('error', () => {});
    socket
      .on('error', () => {})
      .pipe(onward)
      .pipe(socket);
  }).listen(0, HOST);
  onTestFinished(() => void relay.close());
  await once(relay, 'listening');
  const exit = boot({ ...ticket, port: relay.address().port });
  void called.then((link) => link.write('end'));
  expect([await exit, calls]).toEqual([42, 2]);
});
