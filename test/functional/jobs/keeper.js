// A job whose loader has a key, and which can leave all sorts of things behind for the next run on its fleet.
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { appendFileSync } from 'node:fs';
import { defineJob, done, next, sum } from 'imru';

let bias = 0;

class Box {
  constructor(values) {
    this.values = values;
  }
}

class Loader {
  key(_, { params: { keyed, name, file, width, shape } }) {
    return keyed ? { name, file, width, shape } : undefined;
  }

  async load({ index }, { params, logger, files, random }) {
    logger.info('load');
    Object.assign(this, { index, journal: params.journal });
    let first = params.shape === 'random' ? random() : params.name.length;
    if (params.file) for await (const chunk of files.read(params.file)) first += Number(chunk);
    const values = new Float64Array(params.width).fill(first / (index + 3));
    return params.shape === 'instance' ? new Box(values) : { values };
  }

  dispose() {
    if (this.journal) appendFileSync(this.journal, `${this.index}\n`);
  }
}

const ACTS = {
  none() {},
  variable: () => (bias += 1),
  data: ({ values }) => (values[0] += 1),
  timers({ values }) {
    setInterval(() => console.log('late', (values[0] += 1)), 1).unref();
    setTimeout(() => process.exit(3), 60_000);
    globalThis.setInterval(() => console.log('late'), 1).unref();
    void (async () => {
      for (;;) console.log(await sleep(1, 'late', { ref: false }));
    })();
  },
  server: () => createServer().listen(`\0imru-test-${process.pid}-${bias++}`),
  global: () => (globalThis.leftBehind = 1),
  builtIn: () => (Math.abs = () => 7),
  env: () => (process.env.LEFT_BEHIND = '1'),
  throw() {
    throw new TypeError('on purpose');
  },
  spin() {
    console.log('spinning');
    for (;;);
  },
  wait() {
    console.log('waiting');
    return new Promise((resolve) => setTimeout(resolve, 3_600_000));
  },
};

class Mapper {
  async map(x, { data, params, round }) {
    const found = bias + (globalThis.leftBehind ?? 0) + Number(process.env.LEFT_BEHIND ?? 0);
    const output = Math.abs(data.values[0] * x + found) + (data instanceof Box ? 1 : 0);
    if (round === params.rounds) await ACTS[params.act](data);
    return output;
  }
}

class Update {
  initialize() {
    return next(1);
  }

  async update(total, { params, round }) {
    if (params.paceMs) await new Promise((resolve) => setTimeout(resolve, params.paceMs));
    return round === params.rounds ? done(total) : next((total * params.rate) % 7);
  }
}

export default defineJob({
  module: import.meta.url,
  params: {
    keyed: true,
    name: 'a',
    file: '',
    width: 4,
    shape: 'record',
    journal: '',
    rate: 1,
    rounds: 3,
    paceMs: 0,
    act: 'none',
  },
  partitions: 4,
  data: Loader,
  map: Mapper,
  reduce: sum,
  update: Update,
});
