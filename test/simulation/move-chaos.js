/** The messages of a move, in order. `go` is the one that ends its pause. */
export const MOVE_STEPS = ['pause', 'paused', 'give', 'given', 'take', 'taken', 'settle', 'settled', 'go'];
export const MOVE_DEATHS = ['its evaluator', 'another evaluator', 'the driver'];
const OTHER_STRIKES = ['freeze', 'throw', 'hang', 'lost link', 'cancel', 'blocked driver'];

/** Makes a scenario uneven enough for partitions to move, and lays traps in the moves. */
export function withMoves(scenario, dice) {
  const { params, settings, strikes } = scenario;
  const traps = Array.from({ length: dice.whole(0, 2) }, () => ({
    step: dice.pick(MOVE_STEPS),
    strike: dice.pick(dice.chance(0.7) ? MOVE_DEATHS : OTHER_STRIKES),
  }));
  return {
    ...scenario,
    params: { ...params, rounds: 9 },
    settings: { ...settings, balance: dice.chance(0.95) || undefined },
    strikes: strikes.slice(0, 2),
    strikeGap: 2 * scenario.strikeGap,
    moves: { slow: dice.pick(['partitions', 'evaluator']), traps, balks: dice.pick([0, 0, 0, 1, 3]) },
  };
}

/** Slows some maps, and strikes at the steps of the moves that follow. */
export class MoveChaos {
  #traps;
  #balks;
  #paused = new WeakSet();

  constructor(world, strike) {
    Object.assign(this, { world, strike });
    const { traps = [], balks = 0 } = world.scenario.moves ?? {};
    this.#traps = [...traps];
    this.#balks = balks;
  }

  extraMs(process, partition) {
    const { moves, partitions } = this.world.scenario;
    const isSlow = { partitions: partition < partitions / 3, evaluator: process.id % 4 === 1 };
    return isSlow[moves?.slow] ? 250 : 0;
  }

  /** What becomes of a call of the job's code that is part of a move. None of it may cost an attempt. */
  fateOf(call) {
    const { dice } = this.world;
    if (this.#balks === 0 || !dice.chance(0.5)) return undefined;
    this.#balks--;
    const fate = call === 'load' && dice.chance(0.5) ? 'differs' : 'throws';
    this.world.note(`${call} ${fate} in a move`);
    return { [fate]: true };
  }

  /** A message has left the driver for `process`, or `process` for the driver. */
  onMessage(process, { type }) {
    const { dice, timeline, scenario, fleet } = this.world;
    if (type === 'paused') this.#paused.add(process);
    if (type === 'go' && !this.#paused.delete(process)) return;
    const trap = this.#traps.find(({ step }) => step === type);
    if (!trap) return;
    this.#traps = this.#traps.filter((other) => other !== trap);
    timeline.after(dice.upTo(dice.pick([0, 1, 3]) * scenario.latencyMs), () => {
      if (!fleet.alive || !process.driver) return;
      const others = [...process.driver.processes.values()].filter((other) => other.alive && other !== process);
      if (!MOVE_DEATHS.includes(trap.strike)) return this.strike(trap.strike);
      const victim = trap.strike === 'its evaluator' ? process : dice.pick(others);
      if (!victim?.alive) return;
      this.world.count(`death of ${trap.strike} at ${type}`);
      if (trap.strike === 'the driver') this.strike('driver death');
      else this.world.chaos.crash(victim);
    });
  }
}
