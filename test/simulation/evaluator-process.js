import { decodeMessage, encodeMessage } from '#protocol/message-codec.js';
import { Evaluator } from '#worker/evaluator.js';
import { Channel } from './channel.js';
import { HostMemory } from './host-memory.js';
import { PeerLink } from './peer-link.js';
import { TIMING } from './scenario.js';

/** A real `Evaluator` in a simulated process, which can be busy, frozen or dead. */
export class EvaluatorProcess {
  alive = true;
  frozen = false;
  /** Whether the job's code holds the main thread. The watchdog beats on. */
  blocked = false;
  /** Whether it has done something for which the driver may give it up. */
  suspect = false;
  cutOff = false;
  lostLinks = 0;
  attempt = -1;
  links = [];
  /** The driver of the run that it serves. */
  driver;
  /** The partitions that this run has on it. */
  loaded = new Set();
  /** What its loaders have loaded, and not yet disposed of. */
  held = new Set();
  /** Whether a run has left something behind in it. */
  untidy = false;
  /** Whether it has been given a part in a move, and has not settled or been stopped. */
  moving = false;
  #lastStep;
  #waiting = [];
  /** What it did between an injected freeze and the end of that turn, which nobody sees before the thaw. */
  #unsent = [];

  constructor(fleet, id, host) {
    const { world } = fleet;
    Object.assign(this, { world, fleet, id, host, name: `p${id}` });
    [this.fromDriver, this.toDriver, this.beats, this.stderr] = Array.from({ length: 4 }, () => new Channel(world));
    const logger = { child: () => logger, perform: (step, data) => this.#perform(step, data) };
    this.memory = new HostMemory(this, (action) => this.#output(action));
    this.evaluator = new Evaluator({
      logger,
      memory: this.memory,
      holdBytes: world.scenario.fleet?.holdBytes ?? 0,
      backlogBytes: world.scenario.backlogBytes,
      now: () => world.clockMs + (world.spanLog?.skewOf(host) ?? 0),
      after: (delayMs, callback) => {
        let cancelled = false;
        world.timeline.after(delayMs, () => this.run(() => cancelled || callback()));
        return () => (cancelled = true);
      },
      breathe: () => new Promise((resolve) => world.timeline.after(0, () => this.run(resolve))),
      memoryShare: () => 0,
      tell: (message) => this.#tell(message),
      connect: (peers, onLost) => this.#connect(peers, onLost),
      sayHello: () => this.#sayHello(),
      loadJob: ({ run }) => this.#setUp(fleet.everyDriver[run]),
      tidy: () => this.#tidy(),
      enter: (task, announce) => {
        if (announce) this.#output(() => this.stderr.send(() => fleet.hearNote(id, { type: 'running', task })));
      },
      disposing: (work) => this.#disposing(work),
      follow: (_task, _announce, work) => work(),
      injectFault: (action) => (action === 'kill' ? world.chaos.crash(this) : world.chaos.freeze(this)),
    });
  }

  start() {
    this.run(() => {
      this.#sayHello();
      this.#beat();
    });
  }

  /** Gives the main thread something to do, once it is free. */
  run(action) {
    if (!this.alive) return;
    this.#waiting.push(action);
    this.#work();
  }

  hear(message) {
    const bytes = this.#encode(message);
    this.world.chaos.moves.onMessage(this, message);
    this.fromDriver.send(() =>
      this.run(() => {
        this.attempt = message.attempt ?? this.attempt;
        if (message.type !== 'clock') this.moving = ['give', 'take', 'settle'].includes(message.type);
        this.evaluator.onMessage(decodeMessage(bytes)).catch((error) => this.world.abort(error));
      }),
    );
  }

  thaw() {
    this.frozen = false;
    for (const action of this.#unsent.splice(0)) this.#output(action);
    this.#work();
  }

  /** Its exit races with its last messages, and with its peers' complaints. */
  die(reason, loss) {
    if (!this.alive) return;
    this.alive = false;
    this.toDriver.loseTail();
    for (const link of this.links) link.close();
    for (const link of this.fleet.liveLinks) if (link.to === this) link.reportLoss();
    this.stderr.send(() => this.fleet.hear({ type: 'exit', process: this.id, reason, loss }));
    this.world.chaos.scheduler?.dispatch();
  }

  #sayHello() {
    this.#tell({ type: 'hello', address: this.name, host: this.host, pid: this.id, platform: 'simulated' });
  }

  async #setUp(driver) {
    this.fleet.auditor.setUp(this);
    Object.assign(this, { driver, attempt: -1, loaded: new Set() });
    await this.#perform('import');
    return driver.subject.job;
  }

  async #disposing(work) {
    const note = (underWay) =>
      this.#output(() => this.stderr.send(() => this.fleet.hearNote(this.id, { type: 'disposing', underWay })));
    note(true);
    try {
      await work();
    } finally {
      note(false);
    }
  }

  #tidy() {
    this.driver = undefined;
    this.untidy = this.world.dice.chance(0.03);
    this.#output(() => this.stderr.send(() => this.fleet.hear({ type: 'drained', process: this.id })));
    return Promise.resolve(!this.untidy);
  }

  #work() {
    if (!this.alive || this.frozen || this.blocked || this.#waiting.length === 0) return;
    this.#waiting.shift()();
    this.world.stirred = true;
    if (this.#waiting.length > 0) this.world.timeline.after(0, () => this.#work());
  }

  #output(action) {
    if (this.frozen) this.#unsent.push(action);
    else if (this.alive) action();
  }

  #encode(message) {
    const bytes = encodeMessage(message);
    this.world.traffic.messages++;
    this.world.traffic.messageBytes += bytes.length;
    return bytes;
  }

  #tell(message) {
    const bytes = this.#encode(message);
    this.driver?.subject.auditor.told(this, message);
    this.world.chaos.moves.onMessage(this, message);
    if (message.type === 'settled') this.moving = false;
    if (message.type === 'loaded' && message.fingerprint && this.#lastStep === 'key')
      this.world.count('held data reused');
    this.#output(() => {
      this.toDriver.send(() => this.fleet.hear({ type: 'message', from: this.id, message: decodeMessage(bytes) }));
    });
  }

  #beat() {
    if (!this.alive) return;
    const beat = { type: 'message', from: this.id, message: { type: 'beat' } };
    if (!this.frozen) this.beats.send(() => this.fleet.hear(beat));
    this.world.timeline.after(TIMING.beatMs, () => this.#beat());
  }

  #connect(addresses, onLost) {
    const links = new Map();
    const open = (peer) => {
      const to = this.fleet.processes.get(Number(addresses.get(peer).slice(1)));
      const link = new PeerLink(this, to, () => onLost(peer));
      links.set(peer, link);
      this.links.push(link);
      return link;
    };
    let closed = false;
    return {
      send: (peer, parts) => this.#output(() => closed || (links.get(peer) ?? open(peer)).send(parts)),
      close: () =>
        this.#output(() => {
          closed = true;
          for (const link of links.values()) link.close();
          this.links = this.links.filter((link) => !link.closed);
        }),
    };
  }

  /** A step of the job's code. It either holds the thread or awaits something, and it may throw or never end. */
  #perform(step, data) {
    const { world } = this;
    this.#lastStep = step;
    const { durationMs, blocks, throws, differs } = world.chaos.fateOf(this, step, data);
    return new Promise((resolve, reject) => {
      this.blocked ||= blocks;
      if (durationMs === Infinity) return;
      const end = () => {
        if (step === 'unload' && this.held.delete(data) && this.driver) world.count('held data dropped');
        if (throws) return reject(new Error(`a passing fault in ${step}`));
        if (step === 'load') this.fleet.auditor.loaded(this, data);
        resolve(differs);
      };
      world.timeline.after(durationMs, () => {
        if (!blocks) return this.run(end);
        this.blocked = false;
        this.#waiting.unshift(end);
        this.#work();
      });
    });
  }
}
