// Fits a level to readings by gradient descent. The loss is a service of the job's own, chosen by a parameter.
//   imru run examples/injected-service.ts --set loss=huber
import { InputError, Params, defineJob, done, inject, injectable, next, sum } from 'imru';
import type { DataLoader, MapContext, MapFunction, Partition, UpdateContext, UpdateFunction } from 'imru';

const params = { loss: 'squared' };
const READINGS = [9, 10, 11, 9, 10, 11, 10, 90];

const Loss = Symbol('Loss');
interface Loss {
  slope(residual: number): number;
}

const LOSSES = new Map<string, Loss>([
  ['squared', { slope: (residual) => residual }],
  ['huber', { slope: (residual) => Math.max(-3.5, Math.min(3.5, residual)) }],
]);

function chooseLoss({ loss }: typeof params): Loss {
  const chosen = LOSSES.get(loss);
  if (!chosen) throw new InputError(`loss must be ${[...LOSSES.keys()].join(' or ')}, not "${loss}"`);
  return chosen;
}

class Readings implements DataLoader<number[]> {
  load({ index, count }: Partition) {
    return READINGS.filter((_, i) => i % count === index);
  }
}

@injectable()
class Slope implements MapFunction<number, number, number[]> {
  constructor(@inject(Loss) private readonly loss: Loss) {}

  map(level: number, { data }: MapContext<number[]>) {
    return data.reduce((total, reading) => total + this.loss.slope(level - reading), 0);
  }
}

class Descend implements UpdateFunction<number, number, number> {
  initialize() {
    return next(0);
  }

  update(slope: number, { input: level }: UpdateContext<number>) {
    const step = slope / READINGS.length;
    return Math.abs(step) < 1e-9 ? done(level) : next(level - step, { metrics: { level } });
  }
}

export default defineJob({
  module: import.meta.url,
  params,
  partitions: 4,
  data: Readings,
  map: Slope,
  reduce: sum,
  update: Descend,
  configure(container) {
    container.bind(Loss).toResolvedValue(chooseLoss, [Params]);
  },
});
