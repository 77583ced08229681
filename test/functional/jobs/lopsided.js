// Spends its time where its parameters say, in milliseconds, blocking its thread as computation does.
import { defineJob, done, next } from 'imru';

const spend = (ms) => ms > 0 && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

class Data {
  load({ index }, { params }) {
    spend(params.loadMs);
    return index;
  }
}

class Mapper {
  map(input, { data, params, attempt }) {
    if (params.stuck && attempt === 0) spend(Infinity);
    spend(data === params.slow ? params.slowMs : params.mapMs);
    return input[0] + data;
  }
}

class Update {
  initialize({ params }) {
    return next(new Float64Array(params.dims));
  }

  update(total, { round, params }) {
    spend(params.updateMs);
    return round < params.rounds ? next(new Float64Array(params.dims).fill(total % 97)) : done(total);
  }
}

export default defineJob({
  module: import.meta.url,
  name: 'lopsided',
  params: { rounds: 20, dims: 1, loadMs: 0, mapMs: 0, slow: -1, slowMs: 0, reduceMs: 0, updateMs: 0, stuck: false },
  partitions: 8,
  data: Data,
  map: Mapper,
  reduce(left, right, { params }) {
    spend(params.reduceMs);
    return left + right;
  },
  update: Update,
});
