import { inspect } from 'node:util';
import { describeValue, isRecord, isTypedArray, pathSegment } from '#api/values.js';
import { fingerprint } from '../fingerprint.js';

/** The first place at which two values that can travel differ, as in "output.sums[2] is 5, not 3". */
export function firstDifference(expected: unknown, actual: unknown, path: string): string | undefined {
  if (Object.is(expected, actual)) return undefined;
  if (isList(expected) && isList(actual) && describeValue(expected) === describeValue(actual)) {
    for (let i = 0; i < expected.length; i++) {
      const found =
        !Object.is(expected[i], actual[i]) && firstDifference(expected[i], actual[i], path + pathSegment(i));
      if (found) return found;
    }
    return undefined;
  }
  if (isRecord(expected) && isRecord(actual)) {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      const found = firstDifference(expected[key], actual[key], path ? path + pathSegment(key) : key);
      if (found) return found;
    }
  }
  return fingerprint(expected) === fingerprint(actual)
    ? undefined
    : `${path || 'the step'} is ${show(actual)}, not ${show(expected)}`;
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || isTypedArray(value);
}

function show(value: unknown): string {
  if (isList(value)) return describeValue(value);
  return inspect(value, { depth: 1, maxArrayLength: 5, maxStringLength: 60, breakLength: Infinity });
}
