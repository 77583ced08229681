// Broadcasts a vector, has every partition answer with it, and sums the answers.
//   imru run examples/broadcast-reduce.ts --set dims=5
import { Params, defineJob, done, inject, injectable, next, sum } from 'imru';
import type { MapFunction, UpdateContext, UpdateFunction } from 'imru';

const params = { dims: 100, iterations: 200 };

class Echo implements MapFunction<Int32Array, Int32Array> {
  map(input: Int32Array) {
    return input;
  }
}

@injectable()
class Count implements UpdateFunction<Int32Array, Int32Array, Int32Array> {
  constructor(@inject(Params) private readonly p: typeof params) {}

  initialize() {
    return next(new Int32Array(this.p.dims).fill(1));
  }

  update(total: Int32Array, { round }: UpdateContext<Int32Array>) {
    return round < this.p.iterations ? next(new Int32Array(this.p.dims).fill(round + 1)) : done(total);
  }
}

export default defineJob({
  module: import.meta.url,
  name: 'broadcast-reduce',
  params,
  partitions: 8,
  map: Echo,
  reduce: sum,
  update: Count,
});
