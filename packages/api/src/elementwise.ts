import { CodedError } from './errors.js';
import { allocateLike, buildRecord, describeValue, isRecord, isTypedArray, pathSegment } from './values.js';
import type { NumberArray, TypedArray } from './values.js';

export type Operation = 'sum' | 'min' | 'max';

/** Combines two leaves of a kind that this file does not know, or returns undefined to refuse them. */
export type CombineOthers = (operation: Operation, left: unknown, right: unknown, path: string) => unknown;

/** Applies `operation` element by element, through nested arrays and records. It changes neither operand. */
export function combineElements(
  operation: Operation,
  left: unknown,
  right: unknown,
  path: string,
  others?: CombineOthers,
): unknown {
  if (left === undefined) return right;
  if (right === undefined) return left;
  if (typeof left === 'number' && typeof right === 'number') return combineNumbers(operation, left, right);
  if (typeof left === 'bigint' && typeof right === 'bigint') return combineBigints(operation, left, right);
  if (isTypedArray(left) && isTypedArray(right)) {
    if (left.constructor === right.constructor && left.length === right.length) {
      return combineArrays(operation, left, right, allocateLike(left, left.length), path, 0);
    }
  } else if (Array.isArray(left) && Array.isArray(right)) {
    if (left.length === right.length) {
      return left.map((item: unknown, i) => {
        const other: unknown = right[i];
        if (typeof item === 'number' && typeof other === 'number') return combineNumbers(operation, item, other);
        return combineElements(operation, item, other, `${path}[${i}]`, others);
      });
    }
  } else if (isRecord(left) && isRecord(right)) {
    const keys = Object.keys(left);
    const odd =
      keys.find((key) => !Object.hasOwn(right, key)) ?? Object.keys(right).find((key) => !Object.hasOwn(left, key));
    if (odd !== undefined) {
      const fix = `merge records whose keys differ with byKey(${operation}), or ${ONE_SHAPE}`;
      throw unequalShapes(operation, path + pathSegment(odd), 'a field', 'no such field', fix);
    }
    return buildRecord(left, keys, (key) => {
      const item = left[key];
      const other = right[key];
      if (typeof item === 'number' && typeof other === 'number') return combineNumbers(operation, item, other);
      return combineElements(operation, item, other, path + pathSegment(key), others);
    });
  } else {
    const combined = others?.(operation, left, right, path);
    if (combined !== undefined) return combined;
  }
  throw unequalShapes(operation, path, describeValue(left), describeValue(right));
}

const ONE_SHAPE = 'return one shape from every map, or undefined to contribute nothing';

export function unequalShapes(reducer: string, path: string, left: string, right: string, fix = ONE_SHAPE): CodedError {
  return new CodedError(
    'BAD_REDUCE',
    `${reducer} cannot combine ${path}: one partition has ${left}, another ${right}; ${fix}`,
  );
}

function combineNumbers(operation: Operation, left: number, right: number): number {
  if (operation === 'sum') return left + right;
  return operation === 'min' ? Math.min(left, right) : Math.max(left, right);
}

function combineBigints(operation: Operation, left: bigint, right: bigint): bigint {
  if (operation === 'sum') return left + right;
  return left < right === (operation === 'min') ? left : right;
}

/** Writes into `out`, which may be either operand. `offset` places a chunk within its whole array, for messages. */
export function combineArrays<T extends TypedArray>(
  operation: Operation,
  left: T,
  right: T,
  out: T,
  path: string,
  offset: number,
): T {
  if (operation === 'sum' && out instanceof Float64Array) {
    addDoubles(left as Float64Array, right as Float64Array, out);
    return out;
  }
  const big = out instanceof BigInt64Array || out instanceof BigUint64Array;
  const combine = (big ? combineBigints : combineNumbers) as typeof combineNumbers;
  const exact = !out[Symbol.toStringTag].startsWith('Float');
  const [a, b, target] = [left, right, out] as NumberArray[] as [NumberArray, NumberArray, NumberArray];
  for (let i = 0; i < target.length; i++) {
    const value = combine(operation, a[i]!, b[i]!);
    target[i] = value;
    if (exact && target[i] !== value) {
      throw new CodedError(
        'BAD_REDUCE',
        `sum overflows at ${path}[${offset + i}]: ${value} does not fit in ${out[Symbol.toStringTag]}; ` +
          'use a wider type, such as Float64Array',
      );
    }
  }
  return out;
}

// Apart from the general loop, so that V8 compiles the commonest case for one array type. V8 checks the arrays anew on
// each turn of a loop, so eight elements a turn take half the time.
function addDoubles(a: Float64Array, b: Float64Array, out: Float64Array): void {
  const { length } = out;
  let i = 0;
  for (; i + 8 <= length; i += 8) {
    out[i] = a[i]! + b[i]!;
    out[i + 1] = a[i + 1]! + b[i + 1]!;
    out[i + 2] = a[i + 2]! + b[i + 2]!;
    out[i + 3] = a[i + 3]! + b[i + 3]!;
    out[i + 4] = a[i + 4]! + b[i + 4]!;
    out[i + 5] = a[i + 5]! + b[i + 5]!;
    out[i + 6] = a[i + 6]! + b[i + 6]!;
    out[i + 7] = a[i + 7]! + b[i + 7]!;
  }
  for (; i < length; i++) out[i] = a[i]! + b[i]!;
}
