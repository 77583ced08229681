export { inject, injectable } from './inversify.js';
export { byKey } from './by-key.js';
export { FatalError, InputError, JobFailedError } from './errors.js';
export type { FileEntry, FileStat, Files } from './files.js';
export { isMain } from './is-main.js';
export { defineJob } from './job.js';
export type { Job, JobDefinition } from './job.js';
export { concat, max, min, sum } from './reducers.js';
export type { ReduceContext, ReduceFunction, Reducer } from './reducers.js';
export type { Counts, ErrorCode, ErrorReport, LogEvent, Report, RoundEvent } from './report.js';
export { done, next } from './steps.js';
export type { Done, Metrics, Next, Step } from './steps.js';
export type {
  Context,
  DataLoader,
  MapContext,
  MapFunction,
  PlanContext,
  UpdateContext,
  UpdateFunction,
} from './tasks.js';
export { Attempt, Logger, Params, Partition } from './tokens.js';
