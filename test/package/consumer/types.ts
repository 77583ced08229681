// Compiled, never run. Each @ts-expect-error fails the compilation if its line is accepted.
import { concat, defineJob, done, max, next, sum } from 'imru';
import type {
  Context,
  DataLoader,
  MapContext,
  MapFunction,
  Partition,
  PlanContext,
  ReduceContext,
  Reducer,
  UpdateContext,
  UpdateFunction,
} from 'imru';
import { openFleet, run } from 'imru/driver';
import { kmeans, loadModel } from 'imru/ml';
import { fromJSON } from 'imru/predict';
import type { Model } from 'imru/predict';
import { runInProcess } from 'imru/testing';
import { pipeline, sweep } from 'imru/workflow';
import { z } from 'zod';
import example from './broadcast-reduce.js';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Wanted>(proof: Same<Actual, Wanted>): void };

const module = import.meta.url;
const params = { rate: 0.1, files: ['a.csv'] };
type Settings = typeof params;

interface Fit {
  loss: number;
  gradient: Float64Array;
  picks: string[];
  worst?: { residual: number; row: number };
}

class Rows implements DataLoader<Float64Array, string, Settings> {
  plan(context: PlanContext<Settings>) {
    return context.params.files;
  }

  async load({ descriptor }: Partition<string>, { random }: Context) {
    return Float64Array.from(descriptor, random);
  }
}

class Gradient implements MapFunction<Float64Array, Fit, Float64Array, Settings> {
  private calls = 0;

  async map(weights: Float64Array, context: MapContext<Float64Array, Settings, string>): Promise<Fit | undefined> {
    const { data, partition } = context;
    if (data.length === 0) return undefined;
    return { loss: context.params.rate, gradient: weights, picks: [partition.descriptor] };
  }

  snapshot() {
    return this.calls;
  }

  restore(calls: number) {
    this.calls = calls;
  }
}

class Descend implements UpdateFunction<Float64Array, Fit, { best: number }, { best: number }, Settings> {
  initialize() {
    return next(new Float64Array(2), { state: { best: Infinity } });
  }

  async update({ loss, gradient }: Fit, { state, round }: UpdateContext<Float64Array, { best: number }, Settings>) {
    if (round > 9) return done(state, { metrics: { loss } });
    if (loss >= state.best) return next(gradient);
    return next(gradient, { state: { best: loss }, metrics: { loss }, result: gradient });
  }
}

const parts = { module, params, data: Rows, map: Gradient, update: Descend };

const fit = defineJob({
  ...parts,
  reduce: {
    loss: sum,
    gradient: (left, right, context) => left.map((x, i) => x + right[i] * context.input[i] * context.params.rate),
    picks: concat,
    worst: (left, right) => (left.residual >= right.residual ? left : right),
  },
});
defineJob({ ...parts, reduce: { loss: sum, gradient: sum, picks: concat, worst: { residual: max, row: max } } });
defineJob({ ...parts, reduce: (left, right) => (left.loss <= right.loss ? left : right) });
defineJob({ ...parts, reduce: (left: Fit, _: Fit, _context: ReduceContext<Float64Array, Settings>) => left });
const named: Reducer<Fit> = { loss: sum, gradient: sum, picks: concat };
defineJob({ ...parts, reduce: named });
// @ts-expect-error A field has no reducer.
defineJob({ ...parts, reduce: { loss: sum, gradient: sum } });
// @ts-expect-error The reducer is for another type.
defineJob({ ...parts, reduce: (left: string, right: string) => left + right });
// @ts-expect-error The class has no map().
defineJob({ ...parts, map: Rows, reduce: sum });

class Unannotated {
  map(input: number, { partition }: MapContext) {
    return partition.index === 0 ? undefined : { count: input, names: ['x'] };
  }
}

class Finish {
  initialize = () => next(1);
  update = (total: { count: number }) => done(total.count);
}

const checked = defineJob({
  module,
  params: z.object({ k: z.number(), mode: z.enum(['fast', 'exact']).default('fast') }),
  map: Unannotated,
  reduce: { count: (left, right, context) => left + right + context.params.mode.length, names: concat },
  update: Finish,
});

typeOf((await run(example, { params: { dims: 1000 } })).result).is<Int32Array>(true);
typeOf((await run(fit, { params: { files: [] } })).result).is<{ best: number }>(true);
typeOf((await runInProcess(checked, { params: { k: 2 } })).result).is<number>(true);
typeOf((await run(kmeans, { params: { file: 'points.csv', k: 2 } })).result.inertia).is<number>(true);
typeOf((await run('job.ts', { params: { anything: 1 } })).result).is<unknown>(true);
{
  await using fleet = await openFleet({ evaluators: 2, cacheMb: 100 });
  typeOf((await fleet.run(example, { params: { dims: 1000 } })).result).is<Int32Array>(true);
}
await run(example, { onEvent: (event) => event.type === 'round' && typeOf(event.round).is<number>(true) });

// @ts-expect-error An unknown parameter.
await run(example, { params: { dim: 1 } });
// @ts-expect-error A parameter of the wrong type.
await runInProcess(example, { params: { dims: '1' } });
// @ts-expect-error A value that the schema does not allow.
await run(checked, { params: { k: 2, mode: 'slow' } });
// @ts-expect-error An unknown option.
await run(example, { evaluator: 2 });

const search = { objective: { metric: 'loss' }, maxTrials: 9 };
const { best } = await sweep({ ...search, job: checked, space: { k: { min: 1, max: 9 }, mode: { values: ['fast'] } } });
typeOf(best.params.k).is<number | undefined>(true);
typeOf(best.value).is<number>(true);
await sweep({ ...search, job: 'logistic', params: { file: 'a.csv' }, space: { l2: { min: 0, max: 1 } } });
typeOf((await sweep('sweep.yaml')).best.params.anything).is<unknown>(true);
// @ts-expect-error An unknown parameter.
await sweep({ ...search, job: checked, space: { kk: { min: 1, max: 9 } } });
// @ts-expect-error A range of what is not a number.
await sweep({ ...search, job: checked, space: { mode: { min: 1, max: 9 } } });

const { steps } = await pipeline({
  steps: {
    prepare: { command: ['node', 'prepare.js'], outputs: ['a.csv'] },
    tune: { sweep: { ...search, job: checked, space: { k: { values: [1, 2] } } } },
    train: { job: kmeans, params: { file: 'a.csv' }, paramsFrom: 'tune', out: 'model.json' },
    other: { job: './job.ts', params: { anything: 1 } },
  },
});
typeOf(Object.keys(steps)[0] as keyof typeof steps).is<'prepare' | 'tune' | 'train' | 'other'>(true);
typeOf((await pipeline('pipeline.yaml')).steps.anything.log).is<string | undefined>(true);
// @ts-expect-error A parameter of the wrong type.
await pipeline({ steps: { train: { job: kmeans, params: { k: 'two' } } } });

typeOf(fromJSON({}, 'logistic').probabilities([{ x: 1 }])).is<number[][]>(true);
typeOf(fromJSON({}, 'logistic').predict([[1, 2]])).is<(string | number)[]>(true);
typeOf(fromJSON({}, 'gbt').classes).is<readonly (string | number)[] | undefined>(true);
typeOf(fromJSON({}, 'kmeans').result.centers).is<number[][]>(true);
typeOf(fromJSON({}, 'als').predict([['ann', 7]])).is<number[]>(true);
typeOf(fromJSON({}, 'pagerank').predict(['ann'])).is<(number | undefined)[]>(true);
typeOf(loadModel('model.json', 'linear')).is<Model<'linear'>>(true);
const anyModel = fromJSON({});
if (anyModel.kind === 'linear') typeOf(anyModel.predict([{ x: 1 }])).is<number[]>(true);
interface Flight {
  distance: number;
}
declare const flights: Flight[];
typeOf(anyModel.predict(flights)).is<(string | number | undefined)[]>(true);
typeOf(loadModel('model.json').probabilities(flights)).is<number[][]>(true);
typeOf(fromJSON({}, 'linear').predict(flights)).is<number[]>(true);
// @ts-expect-error One row is no list of rows.
fromJSON({}, 'linear').predict([1, 2]);
// @ts-expect-error Numbers have no probabilities.
fromJSON({}, 'linear').probabilities([{ x: 1 }]);
// @ts-expect-error An unknown kind.
fromJSON({}, 'forest');

// With `declaration`, the types of these must have names that a user can import.
export const models = [anyModel, fromJSON({}, 'gbt'), loadModel('a.json', 'pagerank'), loadModel('a.json')] as const;

// A test may build a context by hand, with files that only read.
declare const files: Pick<Context['files'], 'size' | 'read'>;
declare const rest: Omit<Context, 'files'>;
export const handBuilt: Context = { ...rest, files };
