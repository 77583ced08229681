import { createRandom } from '#engine/random.js';

/** All of a simulation's chance comes from here, so that its seed replays it. */
export class Dice {
  constructor(seed) {
    this.uniform = createRandom(seed, 0, 0);
  }

  chance(probability) {
    return this.uniform() < probability;
  }

  /** A whole number from `least` to `most`, both included. */
  whole(least, most) {
    return least + Math.floor(this.uniform() * (most - least + 1));
  }

  upTo(most) {
    return this.uniform() * most;
  }

  pick(choices) {
    return choices[this.whole(0, choices.length - 1)];
  }
}
