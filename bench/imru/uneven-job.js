// Maps that only wait, so that their times are the same on any machine.
import { setTimeout as sleep } from 'node:timers/promises';
import { defineJob, done, next, sum } from 'imru';

/** Whether this process is the one that turns slow: the one that starts with partition 0. */
let ailing = false;

class Wait {
  async map(input, { params, partition: { index }, random, round }) {
    const { ms, heavy, heavyMs, noise, slowFrom } = params;
    ailing ||= round === 1 && index === 0;
    const slowness = ailing && round >= slowFrom ? 10 : 1;
    await sleep((index < heavy ? heavyMs : ms) * slowness * (1 + noise * (2 * random() - 1)));
    return input / (index + 2);
  }
}

class Count {
  initialize() {
    return next(1);
  }

  update(total, { params, round }) {
    return round < params.rounds ? next(1 + (total % 1)) : done(total);
  }
}

export default defineJob({
  module: import.meta.url,
  params: { rounds: 12, ms: 10, heavy: 0, heavyMs: 0, noise: 0, slowFrom: Infinity },
  map: Wait,
  reduce: sum,
  update: Count,
});
