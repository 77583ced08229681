import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Pull } from 'zeromq';
import { OutgoingSockets } from './peer-sockets.js';

test('a Unix socket serves the next attempt, which hears of its loss', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'imru-'));
  const peers = new Map([[7, `ipc://${join(folder, 'peer')}`]]);
  const outgoing = new OutgoingSockets(undefined);
  const inbox = new Pull();
  onTestFinished(() => {
    outgoing.closeAllBut();
    rmSync(folder, { recursive: true });
  });
  const carries = async (sockets, to, text) => {
    sockets.send(7, [Buffer.from(text)]);
    expect(String((await to.receive())[0])).toBe(text);
  };
  await inbox.bind(peers.get(7));
  const losses = [];
  const first = outgoing.connect(peers, () => losses.push('first'));
  await carries(first, inbox, 'one');
  first.close();

  // Without its file, the inbox can be reached only by the connection that it has.
  rmSync(join(folder, 'peer'));
  let onLost;
  const lost = new Promise((resolve) => (onLost = resolve));
  const second = outgoing.connect(peers, onLost);
  await carries(second, inbox, 'two');
  inbox.close();
  expect([await lost, losses]).toEqual([7, []]);
  second.close();
});
