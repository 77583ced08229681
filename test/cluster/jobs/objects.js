// Counts the bytes of the objects under a prefix. It prints "held" in each load, and then waits for the object `gate`.
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { defineJob, done, next, sum } from 'imru';
import { writePartition } from 'imru/data';

class Objects {
  async plan({ files, params }) {
    return (await files.list(params.prefix)).map(({ path }) => path);
  }

  key({ descriptor }) {
    return descriptor;
  }

  async load({ descriptor }, { files, params: { gate } }) {
    if (gate) console.error('held');
    // oxlint-disable-next-line no-unmodified-loop-condition
    while (gate && !(await files.stat(gate).catch(() => undefined))) await setTimeout(50);
    return buffer(files.read(descriptor));
  }
}

class Count {
  async map(_, context) {
    if (context.params.out) await writePartition(context, context.params.out, context.data, { extension: 'txt' });
    return context.data.length;
  }
}

class Total {
  initialize() {
    return next(null);
  }

  update(total) {
    return done(total);
  }
}

export default defineJob({
  module: import.meta.url,
  params: { prefix: '', gate: '', out: '' },
  data: Objects,
  map: Count,
  reduce: sum,
  update: Total,
});
