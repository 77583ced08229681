// Tiny rounds, in which every process reports its memory now and then.
import { defineJob, done, next, sum } from 'imru';

/** In MB, after a collection. It needs --expose-gc. */
export function measure() {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  return { live: (heapUsed + external) / 2 ** 20, rss: rss / 2 ** 20 };
}

function gauge({ round, params, logger }) {
  if (round % params.every === 0) logger.info(measure(), 'memory');
}

class Echo {
  map(input, context) {
    gauge(context);
    return input;
  }
}

class Count {
  initialize() {
    return next(new Float64Array(100).fill(1));
  }

  update(total, context) {
    const { round, params, input } = context;
    gauge(context);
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
