import type { ErrorCode, Report } from './report.js';

/** Makes `instanceof type` hold for errors from another copy of imru too. Subclasses keep the ordinary test. */
function brand(type: { prototype: object }, name: string): void {
  const mark = Symbol.for(`imru.${name}`);
  Object.defineProperties(type.prototype, {
    [mark]: { value: true },
    name: { value: name, writable: true, configurable: true },
  });
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      if (this !== type) return Function.prototype[Symbol.hasInstance].call(this, value);
      return typeof value === 'object' && value !== null && mark in value;
    },
  });
}

/** Thrown by a task, it fails the job with no retry. */
export class FatalError extends Error {}
brand(FatalError, 'FatalError');

/** A fatal error in the user's data or settings. Its message stands alone, with no stack, and the CLI exits 2. */
export class InputError extends FatalError {}
brand(InputError, 'InputError');

/** A failure that imru itself has diagnosed. */
export class CodedError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
brand(CodedError, 'CodedError');

/** A run that was refused, failed or was cancelled. */
export class JobFailedError extends Error {
  readonly code: ErrorCode;

  constructor(
    readonly report: Report<undefined>,
    options?: ErrorOptions,
  ) {
    super(report.error?.message, options);
    this.code = report.error?.code ?? 'INTERNAL';
  }
}
brand(JobFailedError, 'JobFailedError');

export function badOption(message: string): CodedError {
  return new CodedError('BAD_OPTION', message);
}
