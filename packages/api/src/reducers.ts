import { combineElements, unequalShapes } from './elementwise.js';
import type { Operation } from './elementwise.js';
import { allocateLike, bytesOf, describeValue, isRecord, isTypedArray } from './values.js';

/** What a reduce function is told beside its operands. */
export interface ReduceContext<Input = unknown, P = unknown> {
  readonly params: P;
  /** The round's input, read-only. */
  readonly input: Input;
}

/**
 * Combines two outputs into one. Must be associative. `left` covers the lower partitions. Both operands are the
 * function's own to change.
 */
export type ReduceFunction<Value, Input = unknown, P = unknown> = {
  // A method, so that a reducer may declare its own types for the context.
  reduce(left: Value, right: Value, context: ReduceContext<Input, P>): Value;
}['reduce'];

/** What a job's `reduce` may be. */
export type Reducer<Value = unknown, Input = unknown, P = unknown> =
  | ReduceFunction<NonNullable<Value>, Input, P>
  | (unknown extends Value
      ? { readonly [field: string]: Reducer<unknown, unknown, unknown> }
      : { readonly [Field in keyof NonNullable<Value>]: Reducer<NonNullable<Value>[Field], Input, P> });

/**
 * A type for `this` that any value has, and from which `defineJob` reads what a built-in reducer takes. A field would
 * do that too, but the compiler infers worse from a generic function that has one.
 */
type Brand<Kind> = Kind | {} | null | undefined | void;

type BuiltIn<Kind = 'numbers'> = <Value>(this: Brand<Kind>, left: Value, right: Value) => Value;

/** The first signature tells a function given to `byKey` its types from the job's; the second fits any Map or record. */
type KeyedReducer<Keyed, Each> = {
  (this: unknown, left: Keyed, right: Keyed, context: never): Keyed;
  <Value>(this: Brand<readonly ['keys', Each]>, left: Value, right: Value, context?: ReduceContext): Value;
};

type ValueOf<Keyed> =
  Keyed extends ReadonlyMap<unknown, infer Value> ? Value : Keyed extends object ? Keyed[keyof Keyed] : unknown;

export type ByKey = <Keyed, Each = unknown>(
  reducer: Each & NoInfer<Reducer<ValueOf<Keyed>>>,
) => KeyedReducer<Keyed, Each>;

export function isReducer(value: unknown): value is Reducer {
  return typeof value === 'function' || (isRecord(value) && Object.values(value).every(isReducer));
}

const OPERATION = Symbol.for('imru.Operation');

function elementwise(operation: Operation): BuiltIn {
  const reducer: BuiltIn = (left, right) => combineElements(operation, left, right, 'output') as typeof left;
  return Object.assign(reducer, { [OPERATION]: operation });
}

/** Which built-in reducer this is, if any. */
export function operationOf(reducer: Reducer): Operation | 'concat' | undefined {
  return (reducer as { [OPERATION]?: Operation | 'concat' })[OPERATION];
}

/** Marks a reducer that has no operation, and yet runs none of the job's code. */
export const BUILT_IN = Symbol.for('imru.BuiltIn');

/** Whether it runs none of the job's code, so that what it returns is as fit to travel as what it was given. */
export function isBuiltIn(reducer: Reducer): boolean {
  if (typeof reducer !== 'function') return Object.values(reducer).every(isBuiltIn);
  return OPERATION in reducer || BUILT_IN in reducer;
}

/** Adds element by element, through nested arrays and records. */
export const sum: BuiltIn = elementwise('sum');

/** The least, element by element. NaN wins, as in `Math.min`. */
export const min: BuiltIn = elementwise('min');

/** The greatest, element by element. NaN wins, as in `Math.max`. */
export const max: BuiltIn = elementwise('max');

/** Joins arrays, typed arrays or strings in partition order. */
export const concat: BuiltIn<'lists'> = Object.assign(
  <Value>(left: Value, right: Value): Value => concatenate(left, right, 'output') as Value,
  { [OPERATION]: 'concat' },
);

export function concatenate(left: unknown, right: unknown, path: string): unknown {
  if (left === undefined) return right;
  if (right === undefined) return left;
  if (Array.isArray(left) && Array.isArray(right)) return left.concat(right);
  if (typeof left === 'string' && typeof right === 'string') return left + right;
  if (isTypedArray(left) && isTypedArray(right) && left.constructor === right.constructor) {
    const joined = allocateLike(left, left.length + right.length);
    bytesOf(joined).set(bytesOf(left));
    bytesOf(joined).set(bytesOf(right), left.byteLength);
    return joined;
  }
  throw unequalShapes('concat', path, describeValue(left), describeValue(right));
}
