import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Dealer, Push } from 'zeromq';
import { scratch } from './harness.js';
import { LONG, PACE, alteredRuntime, expectClean, mischief, startRun } from './watched-run.js';

const bytes = fc.uint8Array({ maxLength: 300, size: 'max' });
const ZMTP_GREETING = Buffer.concat([Buffer.of(0xff, 0, 0, 0, 0, 0, 0, 0, 1, 0x7f, 3, 0), Buffer.from('NULL')], 64);

/** Resolves once the other end has read it all, or hung up. */
async function sendRaw(path: string, data: Uint8Array) {
  const socket = connect(path);
  await once(socket, 'connect');
  await new Promise((resolve) => socket.on('error', resolve).on('close', resolve).resume().end(data));
}

test("garbage sent to a live run's sockets harms nothing", async () => {
  let sockets: string;
  const runtime = alteredRuntime((cluster) => (sockets = dirname(cluster.controlAddress.replace('ipc://', ''))));
  const file = join(scratch(), 'go');
  const env = mischief({ ...PACE, ms: 2 }, { at: 'update', round: LONG.rounds / 2, act: 'wait', file });
  const run = startRun('walk.js', { params: LONG, runtime, env, maxRetries: 0 });
  await run.nth('round');

  const names = readdirSync(sockets).sort();
  expect(names).toEqual(['0', '1', '2', 'driver']);
  for (const [seed, name] of names.entries()) {
    const path = join(sockets, name);
    const peer = name === 'driver' ? new Dealer({ linger: 0 }) : new Push({ linger: 0 });
    onTestFinished(() => peer.close());
    const connected = new Promise((resolve) => peer.events.on('handshake', resolve));
    peer.connect(`ipc://${path}`);
    await connected;
    for (const parts of fc.sample(fc.array(bytes, { minLength: 1, maxLength: 4 }), { seed, numRuns: 200 })) {
      await peer.send(parts);
    }
    await sendRaw(path, Buffer.from('GET / HTTP/1.1\r\n\r\n'));
    for (const noise of fc.sample(bytes, { seed, numRuns: 15 })) {
      await sendRaw(path, noise);
      await sendRaw(path, Buffer.concat([ZMTP_GREETING, noise]));
    }
  }
  writeFileSync(file, '');
  await expectClean(await run.report, run.cwd, 'walk.js', LONG);
  expect(run.failures()).toEqual([]);
});
