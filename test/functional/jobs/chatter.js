// It says as much as its parameters ask for, and counts in the file `tally` how many times it has.
import { appendFileSync } from 'node:fs';
import { defineJob, done, next, sum } from 'imru';

class Printer {
  map(_, { params: { lines, tally } }) {
    for (let i = 0; i < lines; i++) {
      console.log(String(i).padEnd(100_000));
      if (tally) appendFileSync(tally, '.');
    }
    return 1;
  }
}

class Reporter {
  initialize() {
    return next(0);
  }

  update(total, { round, params: { rounds, numbers, tally } }) {
    if (round === rounds) return done(total);
    if (tally) appendFileSync(tally, '.');
    return next(0, { result: new Float64Array(numbers).fill(round) });
  }
}

export default defineJob({
  module: import.meta.url,
  params: { rounds: 1, numbers: 0, lines: 0, tally: '' },
  partitions: 1,
  map: Printer,
  reduce: sum,
  update: Reporter,
});
