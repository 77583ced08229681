import { CodedError } from '#api/errors.js';
import { toThrown } from './failure.js';

export function listenerFailed(option: string, cause: unknown): CodedError {
  const { name, message } = toThrown(cause);
  return new CodedError('BAD_OPTION', `${option} threw ${name}: ${message}`, { cause });
}

/**
 * Calls one of the host program's functions, and tells `onFailure` what it throws or rejects with. For an async one it
 * returns a promise of its end, which never rejects.
 */
export function callListener<T>(
  listener: ((value: T) => unknown) | undefined,
  value: T,
  onFailure: (thrown: unknown) => void,
): Promise<unknown> | undefined {
  try {
    const returned = listener?.(value) as Partial<PromiseLike<unknown>> | undefined;
    if (typeof returned?.then === 'function') return Promise.resolve(returned).catch(onFailure);
  } catch (thrown) {
    onFailure(thrown);
  }
  return undefined;
}
