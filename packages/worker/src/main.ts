// The evaluator process. The watchdog comes first, so that its thread starts while the rest loads.
import { config, watching } from './start-watchdog.js';
import { hostname } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Dealer, Pull, context } from 'zeromq';
import { loadBundledJob } from '#engine/bundled-job.js';
import { currentPlatform, routingId } from '#protocol/launch.js';
import { decodeMessage, encodeMessage } from '#protocol/messages.js';
import type { DriverMessage } from '#protocol/messages.js';
import { RECEIVING, SENDING, post, readAll, watchConnection } from '#protocol/sockets.js';
import { die } from './die.js';
import { Evaluator } from './evaluator.js';
import { Output } from './output.js';
import { connectPeers } from './peer-sockets.js';
import type { Ports } from './ports.js';

context.blocky = false;
const output = new Output();
const control = new Dealer({ ...SENDING, ...RECEIVING, routingId: routingId(config.id, 'control') });
const inbox = new Pull(RECEIVING);

const ports: Ports = {
  id: config.id,
  logger: output.logger,
  now: () => performance.now(),
  after(delayMs, callback) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
  breathe: () => setImmediate(),
  tell: (message) => post(control, [encodeMessage(message)]),
  connect: connectPeers,
  loadJob: ({ code, module, name }) => loadBundledJob(code, module, name),
  enter: (task, announce) => output.enter(task, announce),
  injectFault: (action) => process.kill(process.pid, action === 'kill' ? 'SIGKILL' : 'SIGSTOP'),
};

// An ordinary exit would wait on the watchdog's thread and ZeroMQ's, and can crash while it tears them down.
process.on('exit', (code) => {
  output.exiting(code);
  die();
});

async function serve(): Promise<void> {
  const evaluator = new Evaluator(ports);
  watchConnection(control, () => die(config.socketFolder));
  control.connect(config.driver);
  await Promise.all([inbox.bind(config.listen), watching]);
  const address = inbox.lastEndpoint!;
  ports.tell({ type: 'hello', address, host: hostname(), pid: process.pid, platform: currentPlatform() });
  await Promise.all([
    readAll(inbox, (parts) => evaluator.onFrame(parts)),
    readAll(control, ([bytes]) => {
      const message = decodeMessage<DriverMessage>(bytes!);
      if (message) void evaluator.onMessage(message);
    }),
  ]);
}

void serve();
