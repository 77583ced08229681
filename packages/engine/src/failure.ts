import { resolve } from 'node:path';
import { inspect, types } from 'node:util';
import { CodedError, FatalError, InputError, JobFailedError } from '#api/errors.js';
import type { Counts, ErrorCode, ErrorReport, Report, TaskId, ThrownError } from '#api/report.js';
import { adviceOnShortage } from './shortages.js';

const MAX_CAUSES = 8;
const MAX_TEXT = 20_000;
const FROZEN = /read only property|is not extensible|Cannot delete property/;
/** V8's and Node's words for a string, an array or a collection that is longer than any can be. */
const TOO_LONG =
  /^(Invalid string length|Cannot create a string longer than|(Map|Set) maximum size exceeded|File size \(\d+\) is greater than)/;

/** An exception in a task, fit to travel. */
export interface Failure {
  thrown: ThrownError;
  /** Set when a retry cannot help. */
  fatal?: ErrorCode;
}

export function toFailure(error: unknown): Failure {
  return { thrown: toThrown(error), fatal: fatalCode(error) };
}

function fatalCode(error: unknown): ErrorCode | undefined {
  if (error instanceof CodedError) return error.code;
  if (error instanceof InputError) return 'BAD_INPUT';
  if (error instanceof FatalError) return 'TASK_FAILED';
  if (error instanceof Error && TOO_LONG.test(error.message)) return 'TASK_FAILED';
  // fetch() and others wrap a passing fault in a TypeError, with a cause.
  const isSlip = (error instanceof TypeError || error instanceof ReferenceError) && error.cause === undefined;
  return isSlip ? 'TASK_FAILED' : undefined;
}

/** For what `plan` and `load` throw: a file that is not there is bad input, and no retry will find it. */
export function blameMissingFile(error: unknown): unknown {
  const { code, path, syscall } = Object(error) as NodeJS.ErrnoException;
  if (code !== 'ENOENT' || typeof path !== 'string' || syscall?.startsWith('spawn')) return error;
  return new InputError(`the job's data loader found no file or folder ${resolve(path)}; check the path`, {
    cause: error,
  });
}

export function toThrown(error: unknown, depth = 0): ThrownError {
  if (!(error instanceof Error) && !types.isNativeError(error)) {
    return { name: 'Error', message: (typeof error === 'string' ? error : inspect(error)).slice(0, MAX_TEXT) };
  }
  // A subclass that sets no name of its own is still known by its class.
  const name = Object.hasOwn(error, 'name') || error instanceof DOMException ? error.name : error.constructor.name;
  const thrown: ThrownError = { name: String(name || error.name), message: String(error.message).slice(0, MAX_TEXT) };
  if (typeof error.stack === 'string') thrown.stack = error.stack.slice(0, 2 * MAX_TEXT);
  const cause: unknown = error.cause ?? (error instanceof AggregateError ? error.errors[0] : undefined);
  if (cause !== undefined && depth < MAX_CAUSES) thrown.cause = toThrown(cause, depth + 1);
  return thrown;
}

export function taskName(task: TaskId): string {
  return task === 'update' ? 'the update task' : `partition ${task}`;
}

/** `subject` is who failed, such as "partition 3". */
export function reportFailure(subject: string, { thrown, fatal = 'TASK_FAILED' }: Failure): ErrorReport {
  if (fatal === 'BAD_INPUT')
    return { code: fatal, message: thrown.message, ...(thrown.cause && { cause: thrown.cause }) };
  if (fatal !== 'TASK_FAILED' && fatal !== 'INTERNAL') return { code: fatal, message: `${subject}: ${thrown.message}` };
  const hint = hintOn(thrown.message);
  return {
    code: fatal,
    message: `${subject} threw ${thrown.name}: ${thrown.message}${hint ? `; ${hint}` : ''}`,
    cause: thrown,
  };
}

function hintOn(message: string): string | undefined {
  if (FROZEN.test(message)) return 'if that is in `params`, which are frozen, change a copy';
  if (TOO_LONG.test(message)) return 'that is a limit of Node, which no memory raises: work on the value in pieces';
  return adviceOnShortage(message);
}

export function noCounts(): Counts {
  return { attempts: 0, startedTasks: 0, completedTasks: 0, failedTasks: 0, lostTasks: 0, failedEvaluators: 0 };
}

/** The rejection of a run that failed before any task started. Job code that runs then is its schema and its plan. */
export function refusal(runId: string, cause: unknown): JobFailedError {
  const failure = toFailure(cause);
  const error = cause instanceof CodedError ? reportCoded(cause) : reportFailure('the job', failure);
  return new JobFailedError(unstarted(runId, error), { cause });
}

export function unstarted(runId: string, error: ErrorReport): Report<undefined> {
  const status = error.code === 'CANCELLED' ? 'cancelled' : 'failed';
  return { runId, status, rounds: 0, result: undefined, metrics: {}, counts: noCounts(), error };
}

function reportCoded({ code, message, cause }: CodedError): ErrorReport {
  return cause === undefined ? { code, message } : { code, message, cause: toThrown(cause) };
}

export function cancelled(): CodedError {
  return new CodedError('CANCELLED', 'the run was cancelled');
}
