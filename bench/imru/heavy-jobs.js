// Jobs that are heavy in one thing alone: their state, their partitions, or their objects.
import { FatalError, byKey, concat, defineJob, done, next, sum } from 'imru';

class One {
  map() {
    return 1;
  }
}

/** Reads its state in each round, and leaves it as it is. */
class Carry {
  initialize({ params }) {
    return next(0, { state: { table: new Float64Array(params.stateBytes / 8).fill(1) } });
  }

  update(total, { round, params, state }) {
    return round < params.rounds ? next(state.table[round] ?? 0) : done(total);
  }
}

export const idle = defineJob({
  module: import.meta.url,
  name: 'idle',
  params: { stateBytes: 0, rounds: 1 },
  map: One,
  reduce: sum,
  update: Carry,
});

const objects = (count, first) => Array.from({ length: count }, (_, i) => ({ id: first + i, weight: i / 8 }));

/** In each of these, the outputs hold `params.objects` objects between them. */
class Objects {
  map(_, { params, partition, partitions }) {
    const count = params.objects / partitions;
    // Under byKey, neighbours have half of their keys in common.
    const list = objects(count, (partition.index * count) / 2);
    return params.keyed ? new Map(list.map((object) => [object.id, object])) : list;
  }
}

class Count {
  initialize() {
    return next();
  }

  update(total, { params, partitions }) {
    const count = total.length ?? total.size;
    if (count < params.objects / partitions) throw new FatalError('objects are missing');
    return done(count);
  }
}

const reducing = (name, reduce, keyed = false) =>
  defineJob({ module: import.meta.url, name, params: { objects: 1e6, keyed }, map: Objects, reduce, update: Count });

export const summed = reducing('summed', sum);
export const joined = reducing('joined', concat);
export const ownReducer = reducing('ownReducer', (left, right) => left.concat(right));
export const keyed = reducing('keyed', byKey(sum), true);
