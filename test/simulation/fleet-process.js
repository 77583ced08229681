import { FleetCore } from '#driver/core/fleet/fleet-core.js';
import { Pump } from '#driver/shell/pump.js';
import { EvaluatorProcess } from './evaluator-process.js';
import { FleetAuditor } from './fleet-auditor.js';
import { RunDriver } from './run-driver.js';
import { TIMING } from './scenario.js';

/** The user's process: a real `FleetCore` in a simulated shell, with the drivers of its runs. */
export class FleetProcess {
  alive = true;
  processes = new Map();
  /** Those of the runs that are not over, by their number. */
  drivers = new Map();
  everyDriver = [];
  #pump;
  /** What waits while its event loop is blocked. */
  #unread;

  /** A fleet that serves `once` ends with its run. */
  constructor(world, size, once) {
    Object.assign(this, { world, size, once });
    this.core = new FleetCore({ ...TIMING, ...world.scenario.settings, size });
    this.auditor = new FleetAuditor(this);
    this.#pump = new Pump((error) => world.abort(error));
    this.#pump.start((event) => {
      for (const command of this.core.handle(event, world.clockMs)) {
        if (!once) world.trace?.fleetCommand(command);
        this.auditor.commanded(command);
        this.#carryOut(command);
      }
    });
    world.timeline.after(TIMING.tickMs, () => this.#tick());
  }

  get liveLinks() {
    return [...this.processes.values()].flatMap((process) => process.links).filter((link) => !link.closed);
  }

  start(subject, evaluators, faults) {
    const driver = new RunDriver(this, subject, this.everyDriver.length, faults);
    this.everyDriver.push(driver);
    const { run, affinity } = driver;
    this.drivers.set(run, Object.assign(driver, { named: evaluators !== undefined }));
    const { partitions, settings } = subject.scenario;
    this.handle({
      type: 'ask',
      run,
      demand: { evaluators, minEvaluators: settings.minEvaluators, partitions, affinity },
    });
  }

  handle(event) {
    this.#pump.push(event);
  }

  /** Something from outside the process, which it sees once its event loop is free. */
  read(action) {
    if (!this.alive) return;
    if (this.#unread) this.#unread.push(action);
    else action();
  }

  hear(event) {
    this.read(() => this.handle(event));
  }

  hearNote(process, note) {
    this.read(() => {
      const { run, evaluator } = this.core.borrowerOf(process) ?? {};
      this.drivers.get(run)?.hear({ ...note, evaluator });
    });
  }

  send(run, evaluator, message) {
    this.processes.get(this.core.processOf(run, evaluator))?.hear(message);
  }

  /** Afterwards the timer fires before any socket is read. */
  block(durationMs) {
    if (this.#unread) return;
    const unread = (this.#unread = [() => this.#tickAll()]);
    this.world.timeline.after(durationMs, () => {
      this.#unread = undefined;
      for (const action of unread) this.read(action);
    });
  }

  die() {
    this.alive = false;
    this.#pump.stop();
    for (const process of this.processes.values()) process.alive = false;
  }

  #tick() {
    if (!this.alive) return;
    if (!this.#unread) this.#tickAll();
    this.world.timeline.after(TIMING.tickMs, () => this.#tick());
  }

  #tickAll() {
    this.handle({ type: 'tick' });
    for (const driver of this.drivers.values()) if (driver.core) driver.hear({ type: 'tick' });
  }

  #carryOut(command) {
    const { world } = this;
    const driver = this.drivers.get(command.run);
    switch (command.type) {
      case 'launch': {
        const { process: id, slot = id } = command;
        const { hosts } = world.scenario;
        const host = Math.floor((slot * hosts) / (this.size + 1)) % hosts;
        this.processes.set(id, new EvaluatorProcess(this, id, `host-${host}`));
        return world.chaos.launch(this.processes.get(id));
      }
      case 'kill':
        return world.chaos.kill(this.processes.get(command.process));
      case 'send':
        return this.processes.get(command.to).hear(command.message);
      case 'admit':
        return driver.admit(command.evaluators);
      case 'deliver': {
        const { from, message } = command;
        if (message.type === 'hello') driver.processes.set(from, this.processes.get(message.pid));
        return driver.hear({ type: 'message', from, message });
      }
      case 'deliver-exit': {
        const { evaluator, reason, loss } = command;
        if (loss?.recalled) world.note('recall', `of e${evaluator}`);
        return driver.hear({ type: 'exit', evaluator, exit: { reason, ...loss } });
      }
      case 'deliver-delay':
        return driver.hear({ type: 'delay', evaluator: command.evaluator });
      case 'warn':
        return world.count('run with too few processes');
      case 'settle':
        this.drivers.delete(command.run);
        return driver.settle();
      case 'emptied':
        return world.end();
      default:
        throw new Error(`the simulator does not know the fleet's command ${command.type}`);
    }
  }
}
