const PRE_EMPTED = { withHost: true, reclaimed: true };

/** Puts a scenario under a scheduler that lets it have only some of the processes that it asks for. */
export function underScheduler(scenario, dice) {
  const fewest = 1 + (scenario.settings.minEvaluators ?? 1);
  const scheduler = { fewest, places: dice.whole(fewest, 2 * scenario.evaluators + 2), inOrder: dice.chance(0.5) };
  const strikes = Array.from({ length: dice.whole(1, 6) }, () => dice.pick([undefined, 'pre-emption', 'lower limit']));
  return { ...scenario, scheduler, strikes, settings: { ...scenario.settings, launchTimeoutMs: Infinity } };
}

/**
 * A queue, with a limit on the processes that run at once, as under Slurm's submit limit or a Kubernetes quota. Healing
 * does not raise the limit: every run must end with what there is.
 */
export class Scheduler {
  #waiting = [];
  #running = [];

  constructor(world) {
    this.world = world;
    this.places = world.scenario.scheduler.places;
  }

  /** Calls `start` once the process has a place. */
  submit(process, start) {
    const { world } = this;
    this.#waiting.push({ process, start });
    this.dispatch();
    world.timeline.after(world.dice.upTo(2000), () => {
      if (!process.alive || this.#running.includes(process)) return;
      world.note('delayed launch', process.name);
      process.fleet.hear({ type: 'delay', process: process.id });
    });
  }

  dispatch() {
    const { dice, scenario } = this.world;
    this.#running = this.#running.filter(({ alive }) => alive);
    this.#waiting = this.#waiting.filter(({ process }) => process.alive);
    while (this.#running.length < this.places && this.#waiting.length > 0) {
      const turn = scenario.scheduler.inOrder ? 0 : dice.whole(0, this.#waiting.length - 1);
      const [{ process, start }] = this.#waiting.splice(turn, 1);
      this.#running.push(process);
      start();
    }
  }

  /** One process goes, or all do, as when their wall time ends. */
  preEmpt() {
    const { dice } = this.world;
    this.#takeBack(dice.chance(0.3) ? 0 : this.#running.length - 1);
  }

  lowerLimit() {
    const { dice, scenario } = this.world;
    this.places = dice.whole(scenario.scheduler.fewest, this.places);
    this.world.note('lower limit', this.places);
    this.#takeBack(this.places);
  }

  #takeBack(kept) {
    const { world } = this;
    const running = this.#running.filter(({ alive }) => alive);
    while (running.length > Math.max(0, kept)) {
      const [process] = running.splice(world.dice.whole(0, running.length - 1), 1);
      world.fault('pre-emption', process.name);
      process.suspect = true;
      process.die('pre-empted', PRE_EMPTED);
    }
  }
}
