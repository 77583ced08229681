import { Core } from '#driver/core/core.js';
import { Tracer } from '#driver/shell/tracer.js';
import { encodeValue } from '#engine/codec.js';
import { Channel } from './channel.js';
import { EvaluatorProcess } from './evaluator-process.js';
import { TIMING } from './scenario.js';

/** A real `Core` in a simulated shell, from a run's start or resume to its end or the driver's death. */
export class DriverProcess {
  alive = true;
  processes = new Map();
  /** Events that wait while the driver's event loop is blocked. */
  #unread;

  constructor(world, evaluators, faults) {
    const { scenario, plan, disk } = world;
    const { partitions, chunkBytes, settings } = scenario;
    const job = { code: '', module: '', name: scenario.job };
    const params = encodeValue(plan.params, 'params');
    const setup = { type: 'setup', job, params, seed: plan.seed, partitions, inMemory: false, chunkBytes };
    if (world.spanLog) {
      setup.trace = { intervalMs: 250, batchSpans: 64, grainMs: 0.1 };
      const send = (to, message) => this.processes.get(to).hear(message);
      this.tracer = new Tracer(world.spanLog.openWriter(), () => world.clockMs, send);
    }
    this.world = world;
    this.writes = new Channel(world);
    this.config = {
      ...TIMING,
      ...settings,
      setup,
      parts: plan.parts,
      evaluators,
      faults,
      retryWindowMs: 3_600_000,
      platform: 'simulated',
      past: disk.past,
    };
    this.core = new Core(this.config);
    world.timeline.after(0, () => this.#tick());
  }

  get openLinks() {
    return [...this.processes.values()].flatMap((process) => process.links).filter((link) => !link.closed);
  }

  hear(event) {
    if (!this.alive) return;
    if (this.#unread) return void this.#unread.push(event);
    this.world.trace?.event(event);
    this.world.auditor.heard(event);
    if (event.type === 'message') this.tracer?.onMessage(event.from, event.message);
    for (const command of this.core.handle(event, this.world.clockMs)) {
      this.world.trace?.command(command);
      this.world.auditor.commanded(this, command);
      this.#carryOut(command);
    }
  }

  /** Afterwards the timer fires before any socket is read. */
  block(durationMs) {
    if (this.#unread) return;
    const unread = (this.#unread = [{ type: 'tick' }]);
    this.world.timeline.after(durationMs, () => {
      this.#unread = undefined;
      for (const event of unread) this.hear(event);
    });
  }

  die() {
    this.alive = false;
    for (const process of this.processes.values()) process.alive = false;
  }

  #tick() {
    if (!this.alive) return;
    if (!this.#unread) this.hear({ type: 'tick' });
    this.world.timeline.after(TIMING.tickMs, () => this.#tick());
  }

  #carryOut(command) {
    const { world } = this;
    const { disk, scenario } = world;
    switch (command.type) {
      case 'launch': {
        const { evaluator: id, slot = id } = command;
        const host = Math.floor((slot * scenario.hosts) / (this.config.evaluators + 1)) % scenario.hosts;
        this.processes.set(id, new EvaluatorProcess(this, id, `host-${host}`));
        return world.chaos.launch(this.processes.get(id));
      }
      case 'kill':
        return world.chaos.kill(this.processes.get(command.evaluator));
      case 'send':
        return this.processes.get(command.to).hear(command.message);
      case 'emit':
        this.tracer?.onEvent({ ...command.event, time: world.clockMs });
        return disk.log.push(command.event);
      case 'save-fingerprints':
        return this.#write(() => (disk.fingerprints = command.fingerprints));
      case 'save-checkpoint':
        return this.#write(() => disk.checkpoints.push(command.checkpoint), 'checkpoint-saved');
      case 'save-outcome':
        return this.#write(() => (disk.outcome = command.ending), 'outcome-saved');
      case 'finish':
        this.die();
        disk.log.push({ type: 'ended', counts: command.ending.counts });
        disk.outcome = command.ending;
        return this.writes.send(() => world.driverEnded());
    }
  }

  #write(store, answer) {
    this.writes.send(() => {
      if (this.crashed) return;
      this.world.disk.sync();
      store();
      if (answer) this.hear({ type: answer });
    });
  }
}
