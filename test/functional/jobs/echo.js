// Sends each partition's data to the update task, out to the mappers again, and back as the result.
import { concat, defineJob, done, next } from 'imru';

class Echo {
  map(input, { data, partition }) {
    return [input === undefined ? data : input[partition.index]];
  }
}

class Bounce {
  initialize({ params }) {
    return next(undefined, { state: params.value });
  }

  update(total, { round, state }) {
    return round === 1 ? next(total, { result: total }) : done({ total, state });
  }
}

export default defineJob({
  module: import.meta.url,
  params: { value: undefined },
  map: Echo,
  reduce: concat,
  update: Bounce,
});
