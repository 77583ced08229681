export { JobFailedError } from '#api/errors.js';
export type { Report } from '#api/report.js';
export type { RunEvent } from '#store/events.js';
export type { ResumeOptions, RunOptions } from './options.js';
export { resume } from './resume.js';
export { run } from './run.js';
export { local } from './runtimes/local.js';
export type { Runtime } from './runtimes/runtime.js';
