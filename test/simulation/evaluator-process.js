import { decodeMessage, encodeMessage } from '#protocol/messages.js';
import { Evaluator } from '#worker/evaluator.js';
import { Channel } from './channel.js';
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
  loaded = new Set();
  #waiting = [];
  /** What it did between an injected freeze and the end of that turn, which nobody sees before the thaw. */
  #unsent = [];

  constructor(driver, id, host) {
    const { world } = driver;
    Object.assign(this, { world, driver, id, host, name: `e${id}` });
    [this.fromDriver, this.toDriver, this.beats, this.stderr] = Array.from({ length: 4 }, () => new Channel(world));
    const logger = { child: () => logger, perform: (step, partition) => this.#perform(step, partition) };
    this.evaluator = new Evaluator({
      id,
      logger,
      now: () => world.clockMs + (world.spanLog?.skewOf(host) ?? 0),
      after: (delayMs, callback) => {
        let cancelled = false;
        world.timeline.after(delayMs, () => this.run(() => cancelled || callback()));
        return () => (cancelled = true);
      },
      breathe: () => new Promise((resolve) => world.timeline.after(0, () => this.run(resolve))),
      tell: (message) => this.#tell(message),
      connect: (peers, onLost) => this.#connect(peers, onLost),
      loadJob: () => this.#perform('import').then(() => world.job),
      enter: (task, announce) => {
        if (announce) this.#output(() => this.stderr.send(() => driver.hear({ type: 'running', evaluator: id, task })));
      },
      follow: (_task, _announce, work) => work(),
      injectFault: (action) => (action === 'kill' ? world.chaos.crash(this) : world.chaos.freeze(this)),
    });
  }

  start() {
    this.run(() => {
      this.#tell({ type: 'hello', address: this.name, host: this.host, pid: this.id, platform: 'simulated' });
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
    this.fromDriver.send(() =>
      this.run(() => {
        this.attempt = message.attempt ?? this.attempt;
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
  die(reason) {
    if (!this.alive) return;
    this.alive = false;
    this.toDriver.loseTail();
    for (const link of this.links) link.close();
    for (const link of this.driver.openLinks) if (link.to === this) link.reportLoss();
    this.stderr.send(() => this.driver.hear({ type: 'exit', evaluator: this.id, exit: { reason } }));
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
    this.world.auditor.told(this, message);
    this.#output(() => {
      this.toDriver.send(() => this.driver.hear({ type: 'message', from: this.id, message: decodeMessage(bytes) }));
    });
  }

  #beat() {
    if (!this.alive) return;
    const beat = { type: 'message', from: this.id, message: { type: 'beat' } };
    if (!this.frozen) this.beats.send(() => this.driver.hear(beat));
    this.world.timeline.after(TIMING.beatMs, () => this.#beat());
  }

  #connect(addresses, onLost) {
    const links = new Map();
    const open = (peer) => {
      const to = this.driver.processes.get(Number(addresses.get(peer).slice(1)));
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
  #perform(step, partition) {
    const { world } = this;
    const { durationMs, blocks, throws } = world.chaos.fateOf(this, step);
    return new Promise((resolve, reject) => {
      this.blocked ||= blocks;
      if (durationMs === Infinity) return;
      const end = () => {
        if (throws) return reject(new Error(`a passing fault in ${step}`));
        if (step === 'load') world.auditor.loaded(this, partition);
        resolve();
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
