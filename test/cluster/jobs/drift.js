// Sums floats of very different sizes, so that any change of order or of a byte changes the result.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { FatalError, defineJob, done, next, sum } from 'imru';

export const GATE = '/tmp/gate-is-open';

class Scale {
  async map(input, { params, partition, random, round }) {
    if (round === params.holdAt) await this.hold(params);
    if (round === params.failAt) throw new FatalError('failed on request');
    return input.map((x) => x * random() * (partition.index % 2 ? 1e-9 : 1e3));
  }

  /** Stays in this round until the test opens the gate on this host. */
  async hold({ stubborn }) {
    if (stubborn) spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'ignore' });
    console.log('held');
    while (!existsSync(GATE)) {
      if (stubborn) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      else await sleep(20);
    }
  }
}

class Wrap {
  initialize({ params, random }) {
    return next(Float64Array.from({ length: params.dims }, random));
  }

  update(total, { attempt, params, round }) {
    if (round < params.rounds || attempt < params.untilAttempt) return next(total.map((x) => x % 1));
    return done({ label: params.label, sum: total.reduce((a, b) => a + b) }, { metrics: { dims: total.length } });
  }
}

export default defineJob({
  module: import.meta.url,
  // A stubborn mapper blocks its thread while it is held, and has started a process of its own.
  params: { dims: 100, rounds: 6, untilAttempt: 0, label: '', holdAt: 0, stubborn: false, failAt: 0 },
  partitions: 6,
  map: Scale,
  reduce: sum,
  update: Wrap,
});
