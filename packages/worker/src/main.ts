// The evaluator process. The watchdog comes first, so that its thread starts while the rest loads.
import { decodeMessage, encodeMessage } from '#protocol/message-codec.js';
import { config, mark, watching } from './start-watchdog.js';
import { existsSync } from 'node:fs';
import { availableParallelism, hostname, tmpdir, totalmem } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Dealer, Pull, context } from 'zeromq';
import { loadBundledJob } from '#engine/bundled-job.js';
import { encodeValue } from '#engine/codec.js';
import { JobTimers } from '#engine/job-timers.js';
import { FILE_TAG, readFileMessage } from '#protocol/files.js';
import type { FileReply } from '#protocol/files.js';
import { hostClock } from '#protocol/host-clock.js';
import { currentPlatform, routingId } from '#protocol/launch.js';
import type { DriverMessage } from '#protocol/messages.js';
import { bindTcp, connecting, listening, tcpAddress } from '#protocol/network.js';
import { restoreSocketFolder, socketFileOf } from '#protocol/socket-folder.js';
import { RECEIVING, SENDING, post, readAll, watchConnection } from '#protocol/sockets.js';
import { die } from './die.js';
import { DriverFiles } from './driver-files.js';
import { enterDirectory } from './directory.js';
import { Evaluator } from './evaluator.js';
import { Garbage } from './garbage.js';
import { HostMemory } from './host-memory.js';
import { JobLoader } from './job-loader.js';
import { Output } from './output.js';
import { OutgoingSockets } from './peer-sockets.js';
import type { Ports } from './ports.js';
import { rehearse } from './rehearsal.js';
import { Residue } from './residue.js';

context.blocky = false;
const output = new Output();
const limitBytes = config.memoryMb && config.memoryMb * 1024 * 1024;
const garbage = new Garbage(limitBytes);
const { network } = config;
const control = new Dealer({
  ...SENDING,
  ...RECEIVING,
  ...connecting(network),
  routingId: routingId(config.id, 'control'),
});
const inbox = new Pull({ ...RECEIVING, ...listening(network) });
const outgoing = new OutgoingSockets(network);
const files = new DriverFiles((request) => post(control, [FILE_TAG, encodeValue(request, 'request')]));

const timers = new JobTimers();
const jobs = new JobLoader(timers.functions);
let address: string;
let residue: Residue | undefined;
let rehearsal: Promise<void> | undefined;

/** Half of its limit, or its core's share of a quarter of the host's memory. */
function defaultHoldBytes(): number {
  if (limitBytes) return limitBytes / 2;
  return Math.min(totalmem(), process.constrainedMemory() || Infinity) / 4 / availableParallelism();
}

const ports: Ports = {
  holdBytes: defaultHoldBytes(),
  idleBytes: limitBytes && limitBytes / 8,
  collect: () => setImmediate().then(() => garbage.collectAll()),
  logger: output.logger,
  mark,
  now: hostClock,
  after(delayMs, callback) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
  breathe: () => setImmediate(),
  endRound: (receivedBytes) => garbage.endRound(receivedBytes),
  memory: new HostMemory({
    addons: process.argv.slice(3),
    limitBytes,
    isNear: (peer) => !network || peer.replace(/\d+$/, '') === address.replace(/\d+$/, ''),
  }),
  memoryShare: () => process.memoryUsage.rss() / (limitBytes ?? Infinity),
  tell: (message) => post(control, [encodeMessage(message)]),
  connect: (peers, onLost) => outgoing.connect(peers, onLost),
  openFiles: () => files.openForRun(network !== undefined),
  sayHello: () =>
    ports.tell({
      type: 'hello',
      address,
      host: config.host ?? hostname(),
      pid: process.pid,
      platform: currentPlatform(),
      cores: availableParallelism(),
    }),
  async loadJob(setup) {
    const { job, cwd, last } = setup;
    if (setup.spare) await (rehearsal ??= rehearse(ports, setup));
    restoreInbox();
    enterDirectory(cwd, config.socketFolder ?? tmpdir());
    if (last) return loadBundledJob(job.code, job.module, job.name);
    residue ??= new Residue();
    const loaded = await jobs.load(job);
    residue.onJob(loaded);
    return loaded;
  },
  async tidy(heldBytes) {
    outgoing.closeAllBut();
    timers.clear();
    jobs.endRun();
    const spent = residue?.hasStaleModules() ?? false;
    const left = spent ? undefined : await residue?.find();
    if (left) output.logger.warn(`the run has left ${left}, so its evaluator is replaced and its held data is lost`);
    output.endRun();
    void setImmediate().then(() => garbage.endRun(heldBytes));
    return !spent && !left;
  },
  enter: (task, announce) => output.enter(task, announce),
  follow: (task, announce, work) => output.follow(task, announce, work),
  disposing: (work) => output.disposing(work),
  injectFault: (action) => process.kill(process.pid, action === 'kill' ? 'SIGKILL' : 'SIGSTOP'),
};

// An ordinary exit would wait on the watchdog's thread and ZeroMQ's, and can crash while it tears them down.
process.on('exit', (code) => {
  output.exiting(code);
  die();
});

async function listen(): Promise<string> {
  if (!network) return inbox.bind(config.listen).then(() => config.listen);
  // The watchdog keeps the gate, which must be there before anyone can connect.
  await watching;
  return tcpAddress(config.listen, await bindTcp(inbox, network.ports));
}

/** Each attempt, and each move, opens new links, which need the socket's file. A cleaner may have removed it. */
function restoreInbox(): void {
  if (!config.socketFolder) return;
  restoreSocketFolder(config.socketFolder);
  if (!existsSync(socketFileOf(config.listen))) inbox.bindSync(config.listen);
}

async function serve(): Promise<void> {
  const evaluator = new Evaluator(ports);
  watchConnection(control, () => die(config.socketFolder));
  control.connect(config.driver);
  [address] = await Promise.all([listen(), watching]);
  ports.sayHello();
  await Promise.all([
    readAll(inbox, (parts) => evaluator.onFrame(parts)),
    readAll(control, (parts) => {
      const reply = readFileMessage<FileReply>(parts);
      if (reply) return files.onReply(reply, parts[2]!);
      const message = decodeMessage<DriverMessage>(parts[0]!);
      if (message && 'peers' in message) restoreInbox();
      if (message) void evaluator.onMessage(message);
    }),
  ]);
}

void serve();
