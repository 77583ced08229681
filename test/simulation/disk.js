import { noCounts } from '#engine/failure.js';

/** The run's folder: what one driver leaves for the next. */
export class Disk {
  log = [];
  checkpoints = [];
  fingerprints = {};
  outcome;
  #synced = 0;

  sync() {
    this.#synced = this.log.length;
  }

  /** The machine went down: the log's end may be gone, and the newest checkpoint may be unreadable. */
  damage(dice) {
    this.log.length = dice.whole(this.#synced, this.log.length);
    if (dice.chance(0.2)) this.checkpoints.pop();
  }

  get past() {
    return {
      counts: this.log.findLast((event) => event.counts)?.counts ?? noCounts(),
      loggedRound: this.log.findLast((event) => event.type === 'round')?.round ?? -1,
      fingerprints: this.fingerprints,
      checkpoint: this.checkpoints.at(-1),
    };
  }
}
