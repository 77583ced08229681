// One of many runs on a fleet. It has held data, leaves a timer behind, and can report its process's memory and handles.
import { readdirSync } from 'node:fs';
import { defineJob, done, next, sum } from 'imru';
import { measure } from './gauge.js';

export async function sample() {
  return { ...(await measure()), handles: readdirSync('/dev/fd').length };
}

const ballast = new Float64Array(10_000);
setInterval(() => ballast[1]++, 1000).unref();

async function visit({ params, logger }) {
  setInterval(() => ballast[0]++, 1000);
  if (params.sample) logger.info(await sample(), 'sample');
}

class Ones {
  key(_, { params }) {
    return params.name;
  }

  load() {
    return new Float64Array(1000).fill(1);
  }
}

class First {
  async map(_, context) {
    await visit(context);
    return context.data[0];
  }
}

class Once {
  initialize() {
    return next(0);
  }

  async update(total, context) {
    await visit(context);
    return done(total);
  }
}

export default defineJob({
  module: import.meta.url,
  params: { name: 0, sample: false },
  partitions: 2,
  data: Ones,
  map: First,
  reduce: sum,
  update: Once,
});
