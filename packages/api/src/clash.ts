// Compares, in types alone, a value that one part of a job gives with what another part declares. It reports only what
// no run could satisfy: `next({ phase: 'fit' })` gives a `string`, which may well be the `'fit' | 'score'` that is wanted.

type Nothing = null | undefined | void;
type Primitive = string | number | bigint | boolean | symbol;
type Whole = ArrayBufferView | Date;
type Fits = 'fits';
type Mistyped<Path extends string> = `${Path} has another type`;
/** Nested deeper than this, values are taken to fit, which also ends the walk through a recursive type. */
type MaxDepth = 5;

/** What is wrong with `Given` as a `Wanted`, as a union of phrases about `Path`; `never` if it may fit. */
export type Clash<Given, Wanted, Path extends string> =
  IsPlaceholder<Wanted> extends true
    ? never
    : [Exclude<Given, Nothing>] extends [never]
      ? [Extract<Nothing, Wanted> | Extract<Wanted, Nothing>] extends [never]
        ? `${Path} is missing`
        : never
      : Inner<Given, Wanted, Path, []>;

/** `never` and `{}` stand for a type argument that the job does not use, as in `UpdateContext<never, {}, Params>`. */
type IsPlaceholder<Wanted> = [Wanted] extends [never]
  ? true
  : [{}, keyof Wanted] extends [Wanted, never]
    ? true
    : false;

/** `object`, which says nothing of a value's fields, unlike the type of `{}`. */
type IsOpaque<Given> = string extends Given ? false : [object, keyof Given] extends [Given, never] ? true : false;

/** Inside a value, `null` and `undefined` hold a place for anything, as they do among a job's default params. */
type Inner<Given, Wanted, Path extends string, Depth extends unknown[]> = unknown extends Given
  ? never
  : [Exclude<Given, Nothing>] extends [Wanted]
    ? never
    : true extends IsOpaque<Given> | (Depth['length'] extends MaxDepth ? true : false)
      ? never
      : UnlessOneFits<Each<Exclude<Given, Nothing>, Exclude<Wanted, Nothing>, Path, [...Depth, 0]>>;

type UnlessOneFits<Verdicts> = Fits extends Verdicts ? never : Verdicts;
type Verdict<Clashes> = [Clashes] extends [never] ? Fits : Clashes;

/** A verdict for each member of the union `Wanted`. */
type Each<Given, Wanted, Path extends string, Depth extends unknown[]> = [Extract<Given, Wanted>] extends [never]
  ? Wanted extends Primitive | Whole
    ? Narrows<Given, Wanted, Path>
    : Wanted extends readonly unknown[] | ReadonlySet<unknown> | ReadonlyMap<unknown, unknown>
      ? [ItemsLike<Given, Wanted>] extends [never]
        ? Narrows<Given, Wanted, Path>
        : Verdict<Inner<ItemsLike<Given, Wanted>[0], ItemsLike<Wanted, Wanted>[0], `${Path}[…]`, Depth>>
      : [Exclude<Given, Primitive>] extends [never]
        ? Mistyped<Path>
        : Verdict<Fields<Exclude<Given, Primitive>, Wanted, Path, Depth>>
  : Fits;

type Narrows<Given, Wanted, Path extends string> = [Wanted] extends [Given] ? Fits : Mistyped<Path>;

/** The items of those members of `Given` that are the same kind of collection as `Model`, each in a tuple. */
type ItemsLike<Given, Model> = Model extends readonly unknown[]
  ? Given extends readonly (infer Item)[]
    ? [Item]
    : never
  : Model extends ReadonlyMap<unknown, unknown>
    ? Given extends ReadonlyMap<unknown, infer Item>
      ? [Item]
      : never
    : Given extends ReadonlySet<infer Item>
      ? [Item]
      : never;

/** A field may come from any member of `Given`, since a record of reducers merges outputs that each have some. */
type Fields<Given, Wanted, Path extends string, Depth extends unknown[]> = {
  [Key in keyof Wanted & string]: [FieldOf<Given, Key>] extends [never]
    ? string extends Key
      ? never
      : undefined extends Wanted[Key]
        ? never
        : `${Path}.${Key} is missing`
    : Inner<FieldOf<Given, Key>[0], Wanted[Key], `${Path}.${Key}`, Depth>;
}[keyof Wanted & string];

type FieldOf<Given, Key> = Given extends unknown ? (Key extends keyof Given ? [Given[Key]] : never) : never;
