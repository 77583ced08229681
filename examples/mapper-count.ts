// Counts the mappers that answer in each round. It is the partition count, however many evaluators there are.
//   imru run examples/mapper-count.ts --partitions 13 --evaluators 3
import { defineJob, done, next, sum } from 'imru';
import type { MapFunction, UpdateContext, UpdateFunction } from 'imru';

const params = { rounds: 3 };

class Answer implements MapFunction<null, number> {
  map() {
    return 1;
  }
}

class Tally implements UpdateFunction<null, number, number[], number[]> {
  initialize() {
    return next(null, { state: [] });
  }

  update(mappers: number, context: UpdateContext<null, number[], typeof params>) {
    const counts = [...context.state, mappers];
    return context.round < context.params.rounds ? next(null, { state: counts, metrics: { mappers } }) : done(counts);
  }
}

export default defineJob({ module: import.meta.url, params, partitions: 6, map: Answer, reduce: sum, update: Tally });
