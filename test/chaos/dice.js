import { createHash } from 'node:crypto';

/** Random choices, decided by a seed. */
export class Dice {
  #throws = 0;

  constructor(seed) {
    this.seed = seed;
  }

  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit) {
    return createHash('sha256').update(`${this.seed}:${this.#throws++}`).digest().readUInt32LE() % limit;
  }

  /** Undefined for an empty list. */
  pick(items) {
    return items[this.below(Math.max(1, items.length))];
  }
}
