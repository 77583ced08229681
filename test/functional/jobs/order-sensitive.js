// Any change in the order of reduction shows in this job's result, and feeds the next round.
import { concat, defineJob, done, max, next, sum } from 'imru';

const DIMS = 24;

class Rows {
  load({ index }, { random }) {
    const length = index % 5 === 3 ? 0 : DIMS;
    return Float64Array.from({ length }, () => (random() - 0.5) * 2 ** Math.floor(random() * 40));
  }
}

class Scale {
  map(weights, { data, partition, random }) {
    if (data.length === 0) return undefined;
    const vector = data.map((value, i) => value * weights[i] + random());
    const { index } = partition;
    return { vector, scalar: vector[0], peak: Float32Array.from(vector), order: [index], tree: String(index) };
  }
}

class Mix {
  initialize() {
    return next(new Float64Array(DIMS).fill(1), { state: [] });
  }

  update(total, { round, state }) {
    const weights = total.vector.map((value) => value % 1);
    return round < 4 ? next(weights, { state: [...state, total.scalar] }) : done({ ...total, state });
  }
}

export default defineJob({
  module: import.meta.url,
  data: Rows,
  map: Scale,
  reduce: { vector: sum, scalar: sum, peak: max, order: concat, tree: (left, right) => `(${left} ${right})` },
  update: Mix,
});
