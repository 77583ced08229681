// Maps that wait for each other in fours and finish in reverse, so a round ends only if four are under way at once.
import { setImmediate } from 'node:timers/promises';
import { defineJob, done, next } from 'imru';

const waiting = [];
let underWay = 0;

const acts = {
  throw() {
    throw new Error('mischief');
  },
  exit: () => process.exit(7),
  kill: () => process.kill(process.pid, 'SIGKILL'),
  hang: () => new Promise(() => {}),
};

async function releaseInReverse() {
  for (const release of waiting.splice(0).reverse()) await setImmediate().then(release);
}

class Wait {
  memory = 0;

  async map(input, { params, partition: { index }, random, round }) {
    const first = random();
    if (++underWay > 4) throw new TypeError('too many maps at once');
    if (params.together) await new Promise((resolve) => waiting.push(resolve) === 4 && void releaseInReverse());
    underWay--;
    if (round === 1) console.log(`from ${index}`);
    if (index === 2) await acts[params.act]?.();
    return (this.memory = this.memory / 3 + input * first + random());
  }

  snapshot() {
    return this.memory;
  }

  restore(memory) {
    this.memory = memory;
  }
}

class Advance {
  initialize() {
    return next(1);
  }

  update(total, { round }) {
    return round < 6 ? next(total % 1) : done(total);
  }
}

export default defineJob({
  module: import.meta.url,
  params: { together: true, act: '' },
  concurrency: 4,
  map: Wait,
  reduce: (left, right) => left / 3 - right,
  update: Advance,
});
