export { runInProcess } from './in-process.js';
export type { InProcessOptions } from './in-process.js';
