// Tiny rounds, in which every process reports its memory now and then.
import { setImmediate } from 'node:timers/promises';
import { defineJob, done, next, sum } from 'imru';

/** In MB, after a collection. It needs --expose-gc. */
export async function measure() {
  // A dead buffer is freed only by the next collection or turn of the event loop, and counts until then.
  for (let i = 0; i < 3; i++) {
    await setImmediate();
    globalThis.gc();
  }
  const { heapUsed, external, rss } = process.memoryUsage();
  return { live: (heapUsed + external) / 2 ** 20, rss: rss / 2 ** 20 };
}

async function gauge({ round, params, logger }) {
  if (round % params.every === 0) logger.info(await measure(), 'memory');
}

class Echo {
  async map(input, context) {
    await gauge(context);
    return input;
  }
}

class Count {
  initialize() {
    return next(new Float64Array(100).fill(1));
  }

  async update(total, context) {
    const { round, params, input } = context;
    await gauge(context);
    return round < params.rounds ? next(input, { metrics: { round } }) : done(total[0]);
  }
}

export default defineJob({
  module: import.meta.url,
  params: { rounds: 1, every: 20_000 },
  partitions: 2,
  map: Echo,
  reduce: sum,
  update: Count,
});
