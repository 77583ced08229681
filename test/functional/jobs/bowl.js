// Its loss is (x - 2)² + 1 / round. It notes what it does in the working directory, which the tests read.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { FatalError, defineJob, done, next, sum } from 'imru';

function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** How many mapper processes of all runs are alive. */
function census() {
  return [...new Set(readFileSync('mappers', 'utf8').trim().split('\n'))].filter(isAlive).length;
}

class Mapper {
  async map(_, { params, round, partition }) {
    if (round === 1) appendFileSync('mappers', `${process.pid}\n`);
    while (params.meet > 0 && !existsSync('met')) {
      if (census() >= params.meet) appendFileSync('met', '');
      else await setTimeout(10);
    }
    appendFileSync('census', `${census()}\n`);
    if (round === 1 && partition.index === 0) console.log(`x is ${params.x}`);
    if (params.x !== params.holdAt || existsSync('open')) return 0;
    await setTimeout(10);
    return 1;
  }
}

class Update {
  initialize({ params }) {
    appendFileSync('starts', `${params.x}\n`);
    return next(0);
  }

  /** A run that is held goes on with its rounds, and so takes checkpoints. */
  update(held, { params: { x, kind, rounds }, round }) {
    if (kind === 'throw') throw new FatalError('no such bowl');
    const loss = kind === 'nan' ? NaN : (x - 2) * (x - 2) + 1 / Math.min(round, rounds);
    const metrics = kind === 'mute' ? { other: 1 } : { loss };
    return held > 0 || round < rounds ? next(0, { metrics }) : done({ x, loss }, { metrics });
  }
}

export default defineJob({
  module: import.meta.url,
  params: { x: 0, kind: 'plain', rounds: 2, holdAt: -1, meet: 0 },
  partitions: 2,
  map: Mapper,
  reduce: sum,
  update: Update,
});
