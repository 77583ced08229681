// The peers' `rounds` workload: broadcast a vector, every mapper answers with its own copy, sum, check.
import { FatalError, defineJob, done, next, sum } from 'imru';

class Copy {
  map(model) {
    return model.slice();
  }
}

class Check {
  initialize({ params }) {
    return next(new Float64Array(params.dims).fill(1));
  }

  update(total, { round, params, partitions }) {
    if (total[0] !== round * partitions || total.at(-1) !== total[0]) throw new FatalError('wrong sum');
    return round < params.rounds ? next(new Float64Array(params.dims).fill(round + 1)) : done(round);
  }
}

export default defineJob({
  module: import.meta.url,
  name: 'rounds',
  params: { dims: 100, rounds: 55 },
  map: Copy,
  reduce: sum,
  update: Check,
});
