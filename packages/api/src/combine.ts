import { combineElements, unequalShapes } from './elementwise.js';
import type { CombineOthers } from './elementwise.js';
import { CodedError } from './errors.js';
import { concatenate, isBuiltIn, operationOf } from './reducers.js';
import type { ReduceContext, Reducer } from './reducers.js';
import { buildRecord, describeValue, isRecord, pathSegment } from './values.js';
import type { Fields } from './values.js';

export interface Combining {
  context: ReduceContext;
  others?: CombineOthers;
  /** Takes what a job's own reducer returned. */
  settle?: (value: unknown, what: string) => unknown;
}

/** Applies any kind of reducer to two values. `path` names them in messages. */
export function combine(reducer: Reducer, left: unknown, right: unknown, path: string, how: Combining): unknown {
  if (left === undefined) return right;
  if (right === undefined) return left;
  if (typeof reducer !== 'function') return combineFields(reducer, left, right, path, how);
  const operation = operationOf(reducer);
  if (operation === 'concat') return concatenate(left, right, path);
  if (operation) return combineElements(operation, left, right, path, how.others);
  const reduced: unknown = reducer(left as object, right as object, how.context);
  // Taken as no contribution, a forgotten `return` would drop partitions without a word.
  if (reduced === undefined) {
    const fix = 'return the combined value, or null for none';
    throw new CodedError('BAD_REDUCE', `the reducer of ${path} returned undefined; ${fix}`);
  }
  return how.settle && !isBuiltIn(reducer) ? how.settle(reduced, `the reduced ${path}`) : reduced;
}

function combineFields(
  reducers: Readonly<Record<string, Reducer>>,
  left: unknown,
  right: unknown,
  path: string,
  how: Combining,
): Fields {
  if (!isRecord(left) || !isRecord(right)) {
    const fix = 'it takes records, with a reducer for each field';
    throw unequalShapes('a record of reducers', path, describeValue(left), describeValue(right), fix);
  }
  for (const fields of [left, right]) {
    for (const key in fields) if (!Object.hasOwn(reducers, key)) throw noReducer(path + pathSegment(key));
  }
  const keys = Object.keys(reducers).filter((key) => Object.hasOwn(left, key) || Object.hasOwn(right, key));
  return buildRecord(left, keys, (key) =>
    combine(reducers[key]!, ownField(left, key), ownField(right, key), path + pathSegment(key), how),
  );
}

export function ownField(fields: Fields, key: string): unknown {
  return Object.hasOwn(fields, key) ? fields[key] : undefined;
}

export function noReducer(path: string): CodedError {
  return new CodedError('BAD_REDUCE', `${path} has no reducer; add one to \`reduce\`, or drop the field`);
}
