// Ties a job's parts together, in types alone. A part that does not fit must also be a sentence, which it cannot be, so
// the compiler's error quotes the sentence.
import type { Clash } from './clash.js';
import type { Next } from './steps.js';

/** The instance of a class. Unknown for a choice of classes, as in `csv ? CsvLoader : JsonLoader`, of which one is used. */
export type Built<Choice, All = NonNullable<Choice>> = Choice extends new (...dependencies: never[]) => infer Part
  ? [All] extends [Choice]
    ? Part
    : unknown
  : unknown;

/** Unknown for an overloaded method: the compiler shows only its last signature, and a run may use another. */
type Signature<Method> = Method extends (...given: infer Arguments) => infer Value
  ? ((...given: Arguments) => Value) extends Method
    ? Method
    : unknown
  : unknown;

type Argument<Part, Method extends string, At extends 0 | 1> = Method extends keyof Part
  ? Signature<NonNullable<Part[Method]>> extends (...given: infer Arguments) => unknown
    ? Arguments extends readonly [] | (At extends 1 ? readonly [unknown?] : never)
      ? unknown
      : Arguments[At]
    : unknown
  : unknown;

type Returned<Part, Method extends string> = Method extends keyof Part
  ? Signature<NonNullable<Part[Method]>> extends (...given: never[]) => infer Value
    ? Awaited<Value>
    : unknown
  : unknown;

type Field<Context, Name extends string> = Name extends keyof Context ? Context[Name] : unknown;

type Steps<Update> = Returned<Update, 'initialize'> | Returned<Update, 'update'>;
type Sent<Step, Name extends 'input' | 'state'> = unknown extends Step
  ? unknown
  : Step extends Next<unknown>
    ? Step[Name]
    : never;
/** Unknown for a job that never starts a round, since nothing is then handed to anyone. */
type Given<Update, Name extends 'input' | 'state'> = [Sent<Steps<Update>, 'input'>] extends [never]
  ? unknown
  : Sent<Steps<Update>, Name>;

type Descriptor<Loader> = Returned<Loader, 'plan'> extends readonly (infer Item)[] ? Item : unknown;

type Says<
  Reader extends string,
  Source extends string,
  Clashes,
> = `${Reader} does not fit ${Source}: ${Clashes & string}`;

/** A job with no `Written` params is inferred to have `object`, which elsewhere may hold anything. */
export type Declared<Params, Written> = unknown extends Written
  ? [keyof Params] extends [never]
    ? {}
    : Params
  : Params;

type ParamsMisfit<Part, Method extends string, At extends 0 | 1, Params> = Says<
  `${Method}()`,
  "the job's params",
  Clash<Params, Field<Argument<Part, Method, At>, 'params'>, 'params'>
>;

type DescriptorMisfit<Reader extends string, Partition, Loader> = Says<
  Reader,
  'what plan() returns',
  Clash<Descriptor<Loader>, Field<Partition, 'descriptor'>, 'descriptor'>
>;

export type LoaderMisfit<Loader, Params> =
  | ParamsMisfit<Loader, 'plan', 0, Params>
  | ParamsMisfit<Loader, 'key', 1, Params>
  | ParamsMisfit<Loader, 'load', 1, Params>
  | DescriptorMisfit<'load()', Argument<Loader, 'load', 0>, Loader>;

/** Without a loader the data is unknown, as a run may bring its own. */
export type MapperMisfit<Mapper, Loader, Update, Params, Context = Argument<Mapper, 'map', 1>> =
  | ParamsMisfit<Mapper, 'map', 1, Params>
  | ParamsMisfit<Mapper, 'restore', 1, Params>
  | DescriptorMisfit<'map()', Field<Context, 'partition'>, Loader>
  | Says<'map()', 'what next() sends', Clash<Given<Update, 'input'>, Argument<Mapper, 'map', 0>, 'input'>>
  | Says<'map()', 'what load() returns', Clash<Made<Loader, 'load'>, Field<Context, 'data'>, 'data'>>
  | Says<
      'restore()',
      'what snapshot() returns',
      Clash<Returned<Mapper, 'snapshot'>, Argument<Mapper, 'restore', 0>, 'snapshot'>
    >;

export type UpdateMisfit<Update, Mapper, Reduce, Params, Context = Argument<Update, 'update', 1>> =
  | ParamsMisfit<Update, 'initialize', 0, Params>
  | ParamsMisfit<Update, 'update', 1, Params>
  | Says<
      'update()',
      'what map() returns',
      Clash<Total<Reduce, Made<Mapper, 'map'>>, Argument<Update, 'update', 0>, 'total'>
    >
  | Says<'update()', 'what next() sends', Clash<Given<Update, 'input'>, Field<Context, 'input'>, 'input'>>
  | Says<'update()', 'what next() keeps', Clash<Given<Update, 'state'>, Field<Context, 'state'>, 'state'>>;

/** Unknown for a method that only throws, and so hands nothing on. */
type Made<Part, Method extends string> = [Returned<Part, Method>] extends [never] ? unknown : Returned<Part, Method>;

/**
 * A job's own reducer may return more than it was given, unless it is generic. One with untyped parameters is unknown in
 * the compiler's first pass over the call, which must not fail.
 */
type Total<Reduce, Output> = unknown extends Reduce
  ? unknown
  : Reduce extends <Value>(left: Value, right: Value, context: never) => Value
    ? 0 extends 1 & ReturnType<Reduce>
      ? unknown
      : Output
    : Reduce extends (...operands: never[]) => infer Reduced
      ? Output | Reduced
      : Output | TotalByField<Reduce, NonNullable<Output>>;

type TotalByField<Reducers, Output> = {
  [Key in keyof Reducers & keyof Output]: Total<Reducers[Key], Output[Key]>;
};

export type ReducerMisfit<Reduce, Mapper> = Says<
  'reduce',
  'what map() returns',
  Unreducible<Reduce, Made<Mapper, 'map'>>
>;

/** A member of a union is enough to fit, since the others may never come. */
type Unreducible<Reduce, Value, Path extends string = 'output', Present = NonNullable<Value>> = unknown extends
  Reduce | Value
  ? never
  : [Present] extends [never]
    ? never
    : Reduce extends (...operands: never[]) => unknown
      ? UnfitFor<KindOf<Reduce>, Present, Path>
      : {
          [Key in keyof Reduce & string]: Key extends keyof Present
            ? Unreducible<Reduce[Key], Present[Key], `${Path}.${Key}`>
            : never;
        }[keyof Reduce & string];

/** What a built-in reducer takes, and `never` for a job's own. */
type KindOf<Reduce> = Extract<ThisParameterType<Reduce>, 'numbers' | 'lists' | readonly ['keys', unknown]>;

type UnfitFor<Kind, Value, Path extends string> = Kind extends 'numbers'
  ? NotNumbers<Value, Path>
  : Kind extends 'lists'
    ? Clash<Value, string | readonly unknown[] | never[] | ArrayBufferView, Path> extends never
      ? never
      : `concat joins arrays, typed arrays or strings, which ${Path} is not`
    : Kind extends readonly ['keys', infer Each]
      ? [Entry<Value>] extends [never]
        ? `byKey merges Maps or records, which ${Path} is not`
        : Unreducible<Each, Entry<Value>[0], `${Path}[…]`>
      : never;

/** The values of a Map or a record, in a tuple. */
type Entry<Value> =
  Value extends ReadonlyMap<unknown, infer Item>
    ? [Item]
    : Value extends readonly unknown[] | ArrayBufferView | ReadonlySet<unknown> | Date
      ? never
      : Value extends object
        ? [Value[keyof Value]]
        : never;

type NoNumber = string | boolean | Date | ReadonlySet<unknown>;

type NotNumbers<Value, Path extends string, Depth extends unknown[] = []> = unknown extends Value
  ? never
  : [Value] extends [never] | [number | bigint | ArrayBufferView]
    ? never
    : Depth['length'] extends 5
      ? never
      : [Value] extends [ReadonlyMap<unknown, unknown>]
        ? `${Path} is a Map; merge Maps with byKey(sum), byKey(min) or byKey(max)`
        : [Value] extends [NoNumber]
          ? `sum, min and max take numbers, which ${Path} is not`
          : [Value] extends [readonly (infer Item)[]]
            ? NotNumbers<NonNullable<Item>, `${Path}[…]`, [...Depth, 0]>
            : [Value] extends [Exclude<Value, number | bigint | ArrayBufferView | NoNumber | Iterable<unknown>>]
              ? {
                  [Key in keyof Value & string]: undefined extends Value[Key]
                    ? never
                    : NotNumbers<NonNullable<Value[Key]>, `${Path}.${Key}`, [...Depth, 0]>;
                }[keyof Value & string]
              : never;

/**
 * `unknown` if there are no `Misfits`, and otherwise the sentences. Inside a generic function the test stays open, and
 * the compiler then reads an indexed type as the union of both outcomes, so such a function compiles.
 */
export type Unless<Misfits> = ([Misfits] extends [never] ? { wanted: unknown } : { wanted: Misfits })['wanted'];
