import { MoveChaos } from './move-chaos.js';
import { TIMING } from './scenario.js';
import { Scheduler } from './scheduler.js';

const { heartbeatTimeoutMs, launchTimeoutMs } = TIMING;
const MAX_DELAY_MS = 150;
const STRIKES = Object.entries({
  crash: 5,
  freeze: 3,
  throw: 3,
  hang: 3,
  busy: 1,
  'lost link': 4,
  'cut off': 1,
  'failed launches': 2,
  'slow launch': 1,
  sleep: 1,
  'blocked driver': 1,
  'driver death': 2,
  cancel: 1,
}).flatMap(([kind, weight]) => Array(weight).fill(kind));

/**
 * Strikes a scenario's faults, then heals. Strikes are spaced by the evaluators' turns and not by time, so they fall
 * where the protocol is at work, recoveries included.
 */
export class Chaos {
  healed = false;
  #strikes;
  #turnsToStrike;
  /** What awaits the coming steps of the job's code, and the coming launches. */
  #stepFates = [];
  #launchFates = [];

  constructor(world) {
    this.world = world;
    this.#strikes = [...world.scenario.strikes];
    this.moves = new MoveChaos(world, (kind) => this.#strike(kind));
    this.scheduler = world.scenario.scheduler && new Scheduler(world);
    this.#aim();
  }

  onTurn() {
    if (--this.#turnsToStrike !== 0) return;
    const { dice, fleet } = this.world;
    // A scenario that names this strike counts on it, so it waits for a link: there are none while an attempt starts.
    if (this.#strikes[0] === 'lost link' && fleet.liveLinks.length === 0) return void (this.#turnsToStrike = 100);
    const kind = this.#strikes.shift() ?? dice.pick(STRIKES);
    if (fleet.alive) this.#strike(kind);
    this.#aim();
  }

  latencyMs() {
    const { dice, scenario } = this.world;
    if (this.healed || !dice.chance(0.01)) return dice.upTo(scenario.latencyMs);
    this.world.count('delay');
    return dice.upTo(MAX_DELAY_MS);
  }

  crash(process) {
    this.world.fault('crash', process.name);
    if (!process.fleet.once)
      this.world.count(process.driver ? 'crash of a busy evaluator' : 'crash of an idle evaluator');
    process.suspect = true;
    process.die('SIGKILL');
  }

  freeze(process) {
    const { dice, timeline } = this.world;
    if (process.frozen) return;
    const durationMs = dice.upTo(dice.pick([0.3, 2, 3]) * heartbeatTimeoutMs);
    this.world.fault('freeze', `${process.name} for ${Math.round(durationMs)} ms`);
    process.frozen = process.suspect = true;
    timeline.after(durationMs, () => {
      if (!process.alive) return;
      this.world.note(process.evicted ? 'thaw after eviction' : 'thaw', process.name);
      process.thaw();
    });
  }

  /** The driver's kill may be slow to reach a host, and an evaluator goes on talking until it does. */
  kill(process) {
    const { dice, timeline } = this.world;
    process.evicted = true;
    timeline.after(dice.upTo(dice.pick([5, 3000])), () => process.die('SIGKILL'));
  }

  launch(process) {
    if (this.scheduler) this.scheduler.submit(process, () => this.#start(process));
    else this.#start(process);
  }

  #start(process) {
    const { dice, timeline } = this.world;
    const fate = this.#launchFates.shift();
    const queued = this.world.scenario.settings.minEvaluators !== undefined;
    if (fate) this.world.note(fate, process.name);
    process.suspect = fate === 'failed launch';
    // On a fleet, a run may have waited for an idle process that turned out to be frozen.
    const slowestMs = 0.8 * launchTimeoutMs - (process.fleet.once ? 0 : heartbeatTimeoutMs);
    if (fate === 'slow launch') timeline.after(dice.upTo(slowestMs), () => process.start());
    else if (!fate) timeline.after(dice.upTo(queued ? dice.pick([5, 100, 500]) : 50), () => process.start());
    // A scheduler tells of every launch that fails, and so there is no launch time-out under one.
    else if (this.scheduler || dice.chance(0.8)) timeline.after(dice.upTo(50), () => process.die('exit code 255'));
  }

  fateOf(process, step, partition) {
    const { dice, scenario } = this.world;
    const isUpdate = step === 'initialize' || step === 'update';
    const usual = {
      durationMs:
        (isUpdate && scenario.updateMs) ||
        dice.upTo(scenario.workMs) + (step === 'map' ? this.moves.extraMs(process, partition) : 0),
      blocks: dice.chance(0.7),
    };
    if (this.#sticks(process, step)) return { ...usual, durationMs: Infinity };
    // A module that throws is a bad job, which no retry mends.
    const fate = step === 'import' && this.#stepFates[0] === 'throw' ? undefined : this.#stepFates.shift();
    if (!fate) return process.moving ? { ...usual, ...this.moves.fateOf(step) } : usual;
    // A disposal has a limit even where a round has none.
    if (fate === 'busy' && step !== 'dispose' && step !== 'unload') {
      this.world.note(fate, `${process.name} in ${step}`);
      return { durationMs: 3 * heartbeatTimeoutMs, blocks: true };
    }
    this.world.fault(fate === 'busy' ? 'hang in a disposal' : fate, `${process.name} in ${step}`);
    if (fate === 'throw') return { ...usual, throws: true };
    process.suspect = true;
    return { ...usual, durationMs: Infinity };
  }

  /** A scenario's `stuck` step never ends, once: in a recovery, in a move, or just as another evaluator dies. */
  #sticks(process, step) {
    const { world } = this;
    const { stuck } = world.scenario;
    if (stuck?.step !== step || world.counted.stuck) return false;
    if (!{ recovery: world.faults > 0, move: process.moving, death: true }[stuck.in]) return false;
    world.fault('stuck', `${process.name} in ${step}`);
    process.suspect = true;
    if (stuck.in === 'death') this.crash([...world.fleet.processes.values()].find((other) => other !== process));
    return true;
  }

  #aim() {
    const { dice, scenario, timeline } = this.world;
    if (this.#strikes.length === 0) return timeline.after(dice.upTo(5000), () => this.#heal());
    const soon = this.#strikes[0] === undefined && dice.chance(0.3);
    this.#turnsToStrike = dice.whole(1, soon ? 6 : scenario.strikeGap);
  }

  #heal() {
    this.world.note('heal');
    this.healed = true;
    this.#stepFates = [];
    this.#launchFates = [];
    for (const process of this.world.fleet?.processes.values() ?? []) process.cutOff = false;
  }

  #strike(kind) {
    const { world } = this;
    const { dice, fleet } = world;
    const victim = dice.pick([...fleet.processes.values()].filter((process) => process.alive));
    const timed = world.scenario.settings.roundTimeoutMs !== undefined;
    switch (kind) {
      case 'crash':
        return victim && this.crash(victim);
      case 'freeze':
        return victim && this.freeze(victim);
      case 'throw':
        return this.#stepFates.push(kind);
      case 'hang':
      case 'busy':
        return this.#stepFates.push(timed ? 'hang' : 'busy');
      case 'lost link': {
        const links = fleet.liveLinks;
        return (dice.pick(links.filter((link) => link.channel.inFlight > 0)) ?? dice.pick(links))?.break();
      }
      case 'cut off':
        return victim && (victim.cutOff = true);
      case 'failed launches':
        this.#launchFates.push(...Array(dice.whole(1, 7)).fill('failed launch'));
        return victim && this.crash(victim);
      case 'slow launch':
        this.#launchFates.push(kind);
        return victim && this.crash(victim);
      case 'pre-emption':
        return this.scheduler.preEmpt();
      case 'lower limit':
        return this.scheduler.lowerLimit();
      case 'sleep':
        world.note(kind);
        return (world.sleptMs += dice.upTo(8 * 3_600_000));
      case 'blocked driver':
        world.note(kind);
        return fleet.block(dice.upTo(10 * heartbeatTimeoutMs));
      case 'cancel':
        world.note(kind);
        return fleet.read(() => dice.pick([...fleet.drivers.values()])?.cancel());
      case 'driver death':
        world.note(kind);
        return world.crash();
      default:
        throw new Error(`the simulator does not know the strike ${kind}`);
    }
  }
}
