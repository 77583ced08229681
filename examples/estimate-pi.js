// A job and the script that runs it, in one file of plain JavaScript: it estimates π by throwing darts at a square.
//   node examples/estimate-pi.js
import { defineJob, done, isMain, next, sum } from 'imru';
import { run } from 'imru/driver';

class Throw {
  map(darts, { random }) {
    let hits = 0;
    for (let i = 0; i < darts; i++) {
      const [x, y] = [random(), random()];
      if (x * x + y * y < 1) hits++;
    }
    return { hits, darts };
  }
}

class Estimate {
  initialize({ params }) {
    return next(params.darts, { state: { hits: 0, darts: 0 } });
  }

  update(total, { input, state, round, params }) {
    const all = sum(state, total);
    const pi = (4 * all.hits) / all.darts;
    return round < params.rounds ? next(input, { state: all, metrics: { pi } }) : done(pi);
  }
}

export const job = defineJob({
  module: import.meta.url,
  params: { darts: 25_000, rounds: 10 },
  partitions: 4,
  map: Throw,
  reduce: sum,
  update: Estimate,
});

// Evaluators import this file to find the job, and must not start a run of their own.
if (isMain(import.meta.url)) {
  const { result } = await run(job, { keep: false });
  console.log(`π is about ${result}`);
}
