import { Core } from '#driver/core/core.js';
import { Pump } from '#driver/shell/pump.js';
import { Tracer } from '#driver/shell/tracer.js';
import { encodeValue } from '#engine/codec.js';
import { Channel } from './channel.js';
import { TIMING } from './scenario.js';

/** A run's real `Core` in a simulated shell, from the run's start or resume to its end or the driver's death. */
export class RunDriver {
  /** The process behind each evaluator that it has heard from. */
  processes = new Map();
  #pump;

  constructor(fleet, subject, run, faults) {
    Object.assign(this, { fleet, subject, run, faults, world: fleet.world, writes: new Channel(fleet.world) });
    this.#pump = new Pump((error) => this.world.abort(error));
    const { job, partitions, params } = subject.scenario;
    this.affinity = fleet.once
      ? undefined
      : { loader: `${job} ${partitions}`, plan: '', params: [['width', String(params.width)]] };
  }

  admit(evaluators) {
    const { world, subject, run, affinity, faults } = this;
    const { scenario, plan, disk, spanLog, auditor } = subject;
    const { partitions, chunkBytes, settings } = scenario;
    const job = { code: '', module: '', name: scenario.job };
    const params = encodeValue(plan.params, 'params');
    const fromFleet = { run, cwd: '', last: this.fleet.once, hold: affinity && { affinity } };
    const setup = {
      type: 'setup',
      ...fromFleet,
      job,
      params,
      seed: plan.seed,
      partitions,
      inMemory: false,
      chunkBytes,
      sharedMemory: scenario.tears !== undefined,
    };
    if (spanLog) {
      setup.trace = { intervalMs: 250, batchSpans: 64, grainMs: 0.1 };
      const send = (to, message) => this.fleet.send(run, to, message);
      this.tracer = new Tracer(spanLog.openWriter(), () => world.clockMs, send);
    }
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
    auditor.driverStarted(this);
    this.#pump.start((event) => this.#handle(event));
    this.hear({ type: 'tick' });
  }

  hear(event) {
    this.#pump.push(event);
  }

  cancel() {
    this.cancelled = true;
    if (this.core) return this.hear({ type: 'abort', error: { code: 'CANCELLED', message: 'cancelled' } });
    this.world.count('cancel while waiting');
    this.fleet.handle({ type: 'give-back', run: this.run, stuck: [] });
  }

  /** Its fleet has let go of it, or has ended with it. */
  settle() {
    this.writes.send(() => this.fleet.crashed || this.subject.driverEnded());
  }

  #handle(event) {
    const { world, subject, run } = this;
    world.trace?.event(event, subject.name);
    subject.auditor.heard(event);
    if (event.type === 'message') this.tracer?.onMessage(event.from, event.message);
    const needs = [];
    for (const command of this.core.handle(event, world.clockMs)) {
      world.trace?.command(command, subject.name);
      subject.auditor.commanded(this, command);
      if (command.type === 'launch') needs.push(command);
      else this.#carryOut(command);
    }
    if (needs.length > 0) this.fleet.handle({ type: 'borrow', run, needs });
  }

  #carryOut(command) {
    const { world, fleet, run } = this;
    const { disk } = this.subject;
    switch (command.type) {
      case 'kill':
        return fleet.handle({ type: 'evict', run, evaluator: command.evaluator });
      case 'send':
        return fleet.send(run, command.to, command.message);
      case 'emit':
        this.tracer?.onEvent({ ...command.event, time: world.clockMs });
        return disk.log.push(command.event);
      case 'catch-up':
        return this.writes.send(() => fleet.read(() => this.hear({ type: 'caught-up' })));
      case 'save-fingerprints':
        return this.#write(() => (disk.fingerprints = command.fingerprints));
      case 'save-checkpoint':
        return this.#write(() => disk.checkpoints.push(command.checkpoint), 'checkpoint-saved');
      case 'save-outcome':
        return this.#write(() => (disk.outcome = command.ending), 'outcome-saved');
      case 'finish':
        this.#pump.stop();
        disk.log.push({ type: 'ended', counts: command.ending.counts });
        disk.outcome = command.ending;
        if (!fleet.once) return fleet.handle({ type: 'give-back', run, stuck: command.stuck });
        fleet.die();
        return this.settle();
      default:
        throw new Error(`the simulator does not know the command ${command.type}`);
    }
  }

  #write(store, answer) {
    this.writes.send(() => {
      if (this.fleet.crashed) return;
      this.subject.disk.sync();
      store();
      if (answer) this.fleet.read(() => this.hear({ type: answer }));
    });
  }
}
