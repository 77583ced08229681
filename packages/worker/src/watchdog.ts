// A thread of its own, so that it goes on while the job's code blocks the main one. Its beats tell the driver that the
// process is alive, however busy. It ends the process when the driver is gone or the memory limit is passed.
import { writeSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { Dealer } from 'zeromq';
import { routingId } from '#protocol/launch.js';
import type { LaunchConfig, Note } from '#protocol/launch.js';
import { connecting } from '#protocol/network.js';
import { openGate } from '#protocol/security.js';
import { SENDING, post, watchConnection } from '#protocol/sockets.js';
import { die } from './die.js';

const MEMORY_CHECK_MS = 20;

const { config, mark } = workerData as { config: LaunchConfig; mark: Float64Array };
const { network } = config;
const socket = new Dealer({
  ...SENDING,
  // Beats that a stopped driver does not read are dropped.
  sendHighWaterMark: 8,
  ...connecting(network, network?.driverTimeoutMs),
  routingId: routingId(config.id, 'beat'),
});
watchConnection(socket, () => die(config.socketFolder));
socket.connect(config.driver);
setInterval(() => post(socket, ['', new Uint8Array(mark.buffer).slice()]), config.beatIntervalMs);

const { memoryMb } = config;
if (memoryMb !== undefined) {
  // V8's own limit covers its heap alone, and typed arrays lie outside it.
  setInterval(() => {
    if (process.memoryUsage.rss() <= memoryMb * 1024 * 1024) return;
    try {
      writeSync(2, `\n${JSON.stringify({ imru: 'out-of-memory' } satisfies Note)}\n`);
    } finally {
      // A full pipe costs the note, but not the limit.
      die();
    }
  }, MEMORY_CHECK_MS);
}

// On this thread, a peer's handshake need not wait for a map to end.
void Promise.resolve(network?.keys && openGate()).then(() => parentPort?.postMessage('watching'));
