import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import type { LaunchConfig } from '#protocol/launch.js';
import { MARK_BYTES } from '#protocol/map-mark.js';
import { leaveDeletedDirectory } from './directory.js';

/** The bundled code of watchdog.ts, put here by the build. */
declare const WATCHDOG_CODE: string;

export const config = JSON.parse(readFileSync(0, 'utf8')) as LaunchConfig;
export const mark = new Float64Array(new SharedArrayBuffer(MARK_BYTES));

leaveDeletedDirectory();
const thread = new Worker(WATCHDOG_CODE, {
  eval: true,
  workerData: { config, mark },
  argv: process.argv.slice(2),
  execArgv: [],
});

export const watching: Promise<unknown> = once(thread, 'message');
