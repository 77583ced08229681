import { CodedError } from './errors.js';

/** For imru's own invariants, in production too. A broken one ends the run as `INTERNAL`, with no retry. */
export function assert(condition: unknown, invariant: string): asserts condition {
  if (!condition) throw new CodedError('INTERNAL', `a bug in imru: expected that ${invariant}`);
}

/** In place of `!`, which would fail later and elsewhere. */
export function defined<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new CodedError('INTERNAL', `a bug in imru: expected ${what}`);
  return value;
}
