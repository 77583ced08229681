import { combine, ownField } from './combine.js';
import { unequalShapes } from './elementwise.js';
import { CodedError } from './errors.js';
import { BUILT_IN, isBuiltIn, isReducer } from './reducers.js';
import type { ByKey, ReduceContext } from './reducers.js';
import { buildRecord, describeValue, isRecord, pathSegment } from './values.js';

const PATH = 'output';

/** Merges Maps or records whose keys differ. `reducer` combines the values of a key that both have. */
export const byKey = ((reducer: unknown) => {
  if (!isReducer(reducer)) {
    throw new CodedError('BAD_JOB', `byKey takes a reducer, as in byKey(sum), not ${describeValue(reducer)}`);
  }
  const merge = (left: unknown, right: unknown, context: ReduceContext): unknown => {
    if (left === undefined || right === undefined) return left ?? right;
    const at = (key: unknown, a: unknown, b: unknown): unknown =>
      a === undefined ? b : combine(reducer, a, b, PATH + pathSegment(String(key)), { context });
    if (isRecord(left) && isRecord(right)) {
      const keys = [...Object.keys(left), ...Object.keys(right).filter((key) => !Object.hasOwn(left, key))];
      return buildRecord(left, keys, (key) => at(key, ownField(left, key), ownField(right, key)));
    }
    if (!(left instanceof Map && right instanceof Map)) {
      throw unequalShapes(
        'byKey',
        PATH,
        describeValue(left),
        describeValue(right),
        'it merges two Maps or two records',
      );
    }
    const merged = new Map<unknown, unknown>(left);
    for (const [key, value] of right) merged.set(checked(key), at(key, merged.get(key), value));
    return merged;
  };
  return isBuiltIn(reducer) ? Object.assign(merge, { [BUILT_IN]: true }) : merge;
}) as ByKey;

/** Keys travel as copies, and a Map never takes two objects for the same key. */
function checked(key: unknown): unknown {
  if (typeof key !== 'object' || key === null) return key;
  throw new CodedError('BAD_REDUCE', `byKey cannot match a key that is ${describeValue(key)}; use strings or numbers`);
}
