import assert from 'node:assert/strict';

/** A link's window is 16 MiB, of which a frame takes at least 16 KiB. One frame may overdraw it. */
const WINDOW = { frames: 1025, bytes: 17 * 1024 * 1024 };

/** Holds a fleet and its processes to what imru promises, from what it can see outside the fleet's core. */
export class FleetAuditor {
  /** Each admitted run's mapper evaluators. */
  #shares = new Map();
  #latestAdmitted = -1;

  constructor(fleet) {
    this.fleet = fleet;
    this.world = fleet.world;
  }

  commanded(command) {
    if (command.type === 'admit') this.#admitted(command);
    else if (command.type === 'kill') this.#killed(this.fleet.processes.get(command.process), command.failed);
    else if (command.type === 'settle') this.#settled(command.run);
    else if (command.type === 'emptied') {
      for (const { name, held } of this.#sound) assert(held.size === 0, `${name} was left with data`);
    }
  }

  inFlight({ from, to }, frames, bytes) {
    if (frames === WINDOW.frames - 1) this.world.count('full window');
    if (frames <= WINDOW.frames && bytes <= WINDOW.bytes) return;
    this.world.abort(new Error(`${from.name} has ${frames} frames, ${bytes} bytes, on their way to ${to.name}`));
  }

  setUp(process) {
    if (process.driver) this.world.abort(new Error(`${process.name} was given a run while it served another`));
    if (process.untidy) this.world.abort(new Error(`${process.name} was given a run after one that left something`));
  }

  /** A loader has run. `data` names what it loaded. */
  loaded(process, data) {
    if (this.fleet.once) return;
    if (process.held.has(data)) this.world.abort(new Error(`${process.name} loaded ${data}, which it holds`));
    process.held.add(data);
  }

  get #sound() {
    return [...this.fleet.processes.values()].filter(({ alive, evicted }) => alive && !evicted);
  }

  #admitted({ run, evaluators }) {
    const { size, drivers } = this.fleet;
    assert(run > this.#latestAdmitted, `run ${run} was passed over`);
    this.#latestAdmitted = run;
    this.#shares.set(run, evaluators);
    if (this.#shares.size > 1) this.world.count('runs side by side');
    const total = (shares) => shares.reduce((sum, [, share]) => sum + share, 0);
    const lent = total([...this.#shares]);
    if (lent > size) this.world.count('run beside a long one');
    assert(evaluators >= 1 && lent <= 2 * size, `${lent} evaluators are lent, of ${size}`);
    assert(total([...this.#shares].filter(([it]) => drivers.get(it).named)) <= size, 'named shares exceed the fleet');
  }

  #killed({ name, suspect, lostLinks, untidy, driver }, failed) {
    const { world } = this;
    if (!failed) {
      assert(untidy || world.struck, `${name} was ended in a calm fleet`);
      return world.count(untidy ? 'untidy evaluator replaced' : 'evaluator ended after its run');
    }
    assert(suspect || lostLinks >= 2, `${name} was evicted, though healthy`);
    world.count(suspect ? 'eviction' : 'eviction for lost links');
    if (!driver && !this.fleet.once) world.count('eviction outside a run');
  }

  #settled(run) {
    this.#shares.delete(run);
    for (const { name, driver } of this.#sound) assert(driver?.run !== run, `${name} still serves a run that is over`);
  }
}
