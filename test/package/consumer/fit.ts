// Compiled, never run: jobs whose parts fit, and jobs that `defineJob` must refuse.
import { byKey, concat, defineJob, done, max, min, next, sum } from 'imru';
import type {
  Context,
  JobDefinition,
  MapContext,
  MapFunction,
  Partition,
  Reducer,
  Step,
  UpdateContext,
  UpdateFunction,
} from 'imru';
import { z } from 'zod';

const module = import.meta.url;

declare function mapper<Input, Output, Data = unknown, P = unknown, Descriptor = unknown>(): new () => {
  map(input: Input, context: MapContext<Data, P, Descriptor>): Output;
};
declare function updater<Input, Total, Kept = never, State = unknown, P = unknown>(): new () => {
  initialize(): Step<Input, never, Kept>;
  update(total: Total, context: UpdateContext<unknown, State, P>): Promise<Step<Input, number, Kept>>;
};
declare function loader<Data, Planned = unknown, Descriptor = unknown, P = unknown>(): new () => {
  plan(): Planned[];
  load(partition: Partition<Descriptor>, context: Context<P>): Promise<Data>;
};
const plain = { module, map: mapper<number, number>(), reduce: sum, update: updater<number, number>() };
const pick = <T>(left: T) => left;

// Totals.
defineJob({ ...plain, map: mapper<number, Promise<number | undefined>>() });
defineJob({ ...plain, map: mapper<number, { a: number; b: number }>(), update: updater<number, { a: number }>() });
defineJob({ ...plain, map: mapper<number, { a?: number }>(), update: updater<number, { a: number; b?: number }>() });
defineJob({ ...plain, map: mapper<number, number[]>(), update: updater<number, [number, number]>() });
defineJob({ ...plain, map: mapper<number, void>(), update: updater<number, undefined>() });
defineJob({ ...plain, map: mapper<number, never>() });
defineJob({ ...plain, map: mapper<number, Record<string, number>>(), update: updater<number, { a: number }>() });
defineJob({
  ...plain,
  map: mapper<number, { a: number } | { b: number }>(),
  reduce: pick,
  update: updater<number, { a: number; b: number }>(),
});
const gathering = {
  ...plain,
  map: mapper<number, { a: number }>(),
  update: updater<number, { a: number; n: number }>(),
};
defineJob({ ...gathering, reduce: (left, right) => ({ a: left.a + right.a, n: 2 }) });
defineJob({ ...gathering, reduce: (left: any, right: any) => ({ ...left, ...right }) });
defineJob({
  ...plain,
  reduce: (left: any, right: any): any => [left, right].flat(),
  update: updater<number, number[]>(),
});
defineJob({ ...gathering, map: mapper<number, object>() });
// @ts-expect-error Nor does the job's own reducer add the field.
defineJob({ ...gathering, reduce: (left, right) => ({ a: left.a + right.a }) });
// @ts-expect-error Nor do these.
defineJob({ ...gathering, reduce: { a: sum } });
// @ts-expect-error Nor does a generic one.
defineJob({ ...gathering, reduce: pick });
const counted = { ...plain, map: mapper<number, Map<string, number>>() };
// @ts-expect-error Nor does byKey change a value's type.
defineJob({ ...counted, reduce: byKey(sum), update: updater<number, Map<string, string>>() });
// @ts-expect-error The mapper forgot to return.
defineJob({ ...plain, map: mapper<number, void>() });
// @ts-expect-error A field is missing.
defineJob({ ...plain, map: mapper<number, { a: number }>(), update: updater<number, { a: number; b: number }>() });
// @ts-expect-error Another typed array.
defineJob({ ...plain, map: mapper<number, { g: Float32Array }>(), update: updater<number, { g: Float64Array }>() });

// Inputs.
type Request = { phase: 'fit'; weights: Float64Array<ArrayBuffer> } | { phase: 'score' };
defineJob({
  ...plain,
  map: mapper<Request, number>(),
  update: updater<{ phase: string; weights: Float64Array }, number>(),
});
defineJob({ ...plain, update: updater<number | null, number>() });
defineJob({ ...plain, map: mapper<void, number>(), update: updater<undefined, number>() });
defineJob({ ...plain, map: mapper<number[], number>(), update: updater<never[], number>() });
defineJob({ ...plain, map: mapper<readonly number[], number>(), update: updater<unknown, number>() });
interface Tree<Kind> {
  kind: Kind;
  children: Tree<Kind>[];
}
defineJob({ ...plain, map: mapper<Tree<'a' | 'b'>, number>(), update: updater<Tree<string>, number>() });
// @ts-expect-error A string is sent.
defineJob({ ...plain, update: updater<string, number>() });
// @ts-expect-error The items differ.
defineJob({ ...plain, map: mapper<{ x: number }[], number>(), update: updater<{ y: number }[], number>() });

// Data and descriptors.
defineJob({ ...plain, map: mapper<number, number, Float64Array>() });
defineJob({ ...plain, data: loader<Buffer, string, string>(), map: mapper<number, number, Uint8Array>() });
defineJob({ ...plain, data: loader<object[]>(), map: mapper<number, number, { x: number }[]>() });
defineJob({ ...plain, data: loader<never>(), map: mapper<number, number, number[]>() });
// @ts-expect-error Other data.
defineJob({ ...plain, data: loader<string[]>(), map: mapper<number, number, Float64Array>() });
// @ts-expect-error The loader's own plan does not fit it.
defineJob({ ...plain, data: loader<number, string, { file: string }>() });
// @ts-expect-error Nor the mapper.
defineJob({ ...plain, data: loader<number, string>(), map: mapper<number, number, number, unknown, number>() });

// Params.
const wantsMode = mapper<number, number, unknown, { mode: 'fast' | 'exact'; file: string; tag?: string }>();
defineJob({ ...plain, params: { mode: 'fast', file: null, more: 1 }, map: wantsMode });
defineJob({ ...plain, params: z.object({ mode: z.enum(['fast']).default('fast'), file: z.string() }), map: wantsMode });
defineJob({ ...plain, params: { by: {} }, map: mapper<number, number, unknown, { by: Record<string, number> }>() });
// @ts-expect-error No params at all.
defineJob({ ...plain, map: wantsMode });
// @ts-expect-error A schema's field has another type.
defineJob({ ...plain, params: z.object({ mode: z.number(), file: z.string() }), map: wantsMode });
// @ts-expect-error The update function's params.
defineJob({ ...plain, params: { rate: 1 }, update: updater<number, number, never, unknown, { lr: number }>() });
// @ts-expect-error The loader's params.
defineJob({ ...plain, params: { rate: 1 }, data: loader<number, unknown, unknown, { rate: string }>() });

// State and snapshots.
defineJob({ ...plain, update: updater<number, number, never, number | undefined>() });
defineJob({ ...plain, update: updater<number, number, never, void>() });
defineJob({ ...plain, update: updater<number, number, { best: null }, { best: number }>() });
defineJob({ ...plain, update: updater<number, number, never, never>() });
defineJob({ ...plain, update: updater<number, number, never, {}>() });
// @ts-expect-error No step keeps a state.
defineJob({ ...plain, update: updater<number, number, never, { best: number }>() });
// @ts-expect-error Another state.
defineJob({ ...plain, update: updater<number, number, { worst: number }, { best: number }>() });
class Forgetful {
  map = () => 1;
  snapshot = () => ({ calls: 1 });
  restore = (_calls: number) => {};
}
// @ts-expect-error It restores what it did not save.
defineJob({ ...plain, map: Forgetful });

// Reducers.
const loose = { module, update: updater<number, unknown>() };
const words = mapper<number, Map<string, number>>();
const stats = mapper<number, { rows: number; by: Record<string, { n: number; names: string[] }> }>();
export const counting = byKey(sum);
export const reducers = { rows: sum, by: byKey({ n: max, names: concat }) };
defineJob({ ...loose, map: words, reduce: counting });
defineJob({ ...loose, map: words, reduce: byKey((left: number, right: number) => left + right) });
defineJob({ ...loose, map: stats, reduce: reducers });
defineJob({
  ...loose,
  map: stats,
  reduce: { rows: sum, by: byKey((left, right) => (left.n > right.n ? left : right)) },
});
defineJob({ ...loose, map: mapper<number, Map<number, Map<string, bigint>>>(), reduce: byKey(byKey(min)) });
defineJob({ ...loose, map: mapper<number, { a: [number, Int32Array][]; b?: string }>(), reduce: sum });
defineJob({ ...loose, map: mapper<number, string | number[]>(), reduce: concat });
defineJob({ ...loose, map: mapper<number, ArrayLike<number>>(), reduce: concat });
export const merged: Map<string, number> = counting(new Map([['a', 1]]), new Map([['b', 1]]));
export const total: number = [1, 2].reduce(sum);
// @ts-expect-error A Map under sum.
defineJob({ ...loose, map: words, reduce: sum });
// @ts-expect-error Strings under sum.
defineJob({ ...loose, map: stats, reduce: sum });
// @ts-expect-error A number under concat.
defineJob({ ...loose, map: mapper<number, { a: number }>(), reduce: { a: concat } });
// @ts-expect-error The same, by key.
defineJob({ ...loose, map: words, reduce: byKey(concat) });
// @ts-expect-error An array has no keys.
defineJob({ ...loose, map: mapper<number, number[]>(), reduce: byKey(sum) });

// Parts that say little of their types.
class Untyped {
  load = (_partition: any, _context: any): any => 1;
  map = (input: any, context: any) => input + context.data;
  initialize = (context: any) => next(context.params.start);
  update = (sofar: any, context: any): any => done(sofar + context.state);
}
class Bare {
  map = () => 1;
  initialize = () => done();
  update = () => done();
}
defineJob({ module, data: Untyped, map: Untyped, reduce: sum, update: Untyped });
defineJob({ ...plain, data: Untyped, update: Untyped });
defineJob({ ...plain, map: Untyped, reduce: concat });
defineJob({ ...plain, map: Bare });
defineJob({ ...plain, update: Bare });
defineJob({ ...plain, map: Untyped as any, reduce: sum as any, update: Untyped as any });
defineJob({} as any);
defineJob(plain as JobDefinition);
defineJob({ ...defineJob(plain), name: 'variant' });
defineJob<object, number, number, UpdateFunction<number, number>>(plain);

// Types that hide what a run will use.
declare class Overloaded {
  map(input: number): number;
  map(input: string): string;
}
defineJob({ ...plain, map: Overloaded });
const needsRate = mapper<number, number, unknown, { rate: number }>();
defineJob({ ...plain, params: { rate: 1 } as object, map: needsRate });
// @ts-expect-error: the job has no params
defineJob({ ...plain, map: needsRate });

// Parts that are chosen when the module loads.
declare const lean: boolean;
defineJob({ ...plain, data: lean ? loader<number[], string, string>() : loader<Float64Array, number, number>() });
defineJob({ ...plain, map: lean ? Bare : mapper<number, number, string>() });
for (const data of [loader<string>(), loader<number>(), undefined]) defineJob({ ...plain, data });
class Labelled {
  label = 'b';
  map = () => 2;
}
for (const map of [Bare, Labelled]) defineJob({ ...plain, map });

// Functions that make jobs.
function passOn<P extends object, Input, Output, U extends UpdateFunction>(
  definition: JobDefinition<P, Input, Output, U>,
) {
  return defineJob(definition);
}
function assemble<Input, Output, P extends object>(
  params: P,
  map: new () => MapFunction<Input, Output, unknown, P>,
  update: new () => UpdateFunction<Input, Output, number, unknown, P>,
  reduce: Reducer<Output>,
) {
  return [
    defineJob({ module, params, map, reduce: sum, update }),
    defineJob({ module, map, reduce: reduce as never, update }),
  ];
}
