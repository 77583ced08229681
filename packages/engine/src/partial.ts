// A partial is the reduction of some partitions: a value of imru's own, in which lanes stand for large arrays under
// element-wise reducers. Everything else in it is whole.
import { combine, noReducer } from '#api/combine.js';
import { unequalShapes } from '#api/elementwise.js';
import type { CombineOthers } from '#api/elementwise.js';
import { CodedError } from '#api/errors.js';
import { operationOf } from '#api/reducers.js';
import type { ReduceContext, Reducer } from '#api/reducers.js';
import { describeValue, isRecord, isTypedArray, pathSegment, setField } from '#api/values.js';
import { copyArray, copyValue } from './copy.js';
import { Lane, needsLane } from './lane.js';
import { MAX_VALUE_BYTES, sizeOfValue } from './value-size.js';
import { fromTree, isLeaf, toTree } from './value-tree.js';

export interface LiftOptions {
  chunkBytes: number;
  /** Whether arrays under element-wise reducers may alias the output: true when no map will run here before the round ends. */
  borrow: boolean;
}

/** Checks a mapper's output against the reducer, and makes it a partial. */
export function liftOutput(reducer: Reducer, output: unknown, options: LiftOptions): unknown {
  if (isLeaf(output)) return lift(reducer, output, 'output', options);
  if (typeof reducer === 'function' && !isElementwise(reducer))
    return fitted(reducer, copyValue(output, 'output'), 'output');
  let hasArrays = false;
  const value = copyValue(output, 'output', (array) => ((hasArrays = true), array));
  return lift(reducer, value, 'output', hasArrays ? options : undefined);
}

function isElementwise(reducer: Reducer): boolean {
  const operation = operationOf(reducer);
  return operation !== undefined && operation !== 'concat';
}

function fitted(reducer: Reducer, value: unknown, path: string): unknown {
  const isList = Array.isArray(value) || isTypedArray(value) || typeof value === 'string';
  if (isList || value === undefined || operationOf(reducer) !== 'concat') return value;
  throw unfit(`${path} is ${describeValue(value)}, but concat joins arrays, typed arrays or strings`);
}

/** Changes `value`, which is a copy but for its typed arrays. `options` is undefined if it has none. */
function lift(reducer: Reducer, value: unknown, path: string, options: LiftOptions | undefined): unknown {
  if (value === undefined) return undefined;
  if (typeof reducer !== 'function') {
    if (!isRecord(value)) throw unfit(`${path} is ${describeValue(value)}, but its reducer is a record`);
    for (const key of Object.keys(value)) {
      const at = path + pathSegment(key);
      if (!Object.hasOwn(reducer, key)) throw noReducer(at);
      setField(value, key, lift(reducer[key]!, value[key], at, options));
    }
    return value;
  }
  if (isElementwise(reducer)) return liftElements(operationOf(reducer)!, value, path, options);
  return fitted(reducer, options ? copyValue(value, path) : value, path);
}

function liftElements(operation: string, value: unknown, path: string, options: LiftOptions | undefined): unknown {
  if (value === undefined || typeof value === 'number' || typeof value === 'bigint') return value;
  if (options && isTypedArray(value)) {
    const { chunkBytes, borrow } = options;
    if (!needsLane(value, chunkBytes)) return borrow ? value : copyArray(value);
    return Lane.of(borrow ? value : copyArray(value), chunkBytes, !borrow);
  }
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) {
      if (typeof value[i] !== 'number') value[i] = liftElements(operation, value[i], `${path}[${i}]`, options);
    }
    return value;
  }
  if (isRecord(value)) {
    for (const key of Object.keys(value)) {
      if (typeof value[key] === 'number') continue;
      setField(value, key, liftElements(operation, value[key], path + pathSegment(key), options));
    }
    return value;
  }
  const fix = value instanceof Map ? `; merge Maps with byKey(${operation})` : '';
  throw unfit(`${path} is ${describeValue(value)}, but ${operation} takes numbers, in arrays and records${fix}`);
}

function unfit(message: string): CodedError {
  return new CodedError('BAD_REDUCE', message);
}

/** Uses up both operands. Lanes of the outcome fill as theirs do. */
export function combinePartials(reducer: Reducer, left: unknown, right: unknown, context: ReduceContext): unknown {
  return combine(reducer, left, right, 'output', { context, others: combineLanes, settle: copyValue });
}

const combineLanes: CombineOthers = (operation, left, right, path) => {
  if (left instanceof Lane && right instanceof Lane && left.kind === right.kind && left.length === right.length) {
    return Lane.zip(operation, left, right, path);
  }
  const describe = (value: unknown): string =>
    value instanceof Lane ? describeValue(value.kind.allocate(value.length)) : describeValue(value);
  throw unequalShapes(operation, path, describe(left), describe(right));
};

/** Calls `onTotal` with the plain value, and the size of its arrays, once every lane of `partial` is full. */
export function gatherPartial(partial: unknown, onTotal: (total: unknown, bytes: number) => void): void {
  let bytes = 0;
  let hasLanes = false;
  const size = sizeOfValue(partial, (array) => {
    bytes += array.byteLength;
    hasLanes ||= array instanceof Lane;
  });
  if (!hasLanes && size <= MAX_VALUE_BYTES) return onTotal(partial, bytes);
  const { tree, arrays } = toTree(partial, 'the total');
  let unfilled = 1;
  const close = (): void => {
    if (--unfilled === 0) onTotal(fromTree(tree, arrays), bytes);
  };
  arrays.forEach((array, i) => {
    if (!(array instanceof Lane)) return;
    unfilled++;
    array.gather((whole) => {
      arrays[i] = whole;
      close();
    });
  });
  close();
}
