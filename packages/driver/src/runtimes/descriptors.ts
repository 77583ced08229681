import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { hasCode } from '#store/files.js';

/** Its three pipes have two ends each while it is spawned, and the run's folder needs some too. */
const FOR_A_LAUNCH = 10;
/** The control link, and the watchdog's. */
const FOR_A_CONNECTION = 2;

/**
 * Why this process could not take on one more evaluator beside those that have yet to connect, if it could not. ZeroMQ
 * aborts the process when a connection to a Unix socket finds no file descriptor free, so it must never come to that.
 */
export function lackOfDescriptors(unconnected: number): string | undefined {
  const opened: number[] = [];
  try {
    while (opened.length < FOR_A_LAUNCH + FOR_A_CONNECTION * unconnected) opened.push(openSync(devNull, 'r'));
    return undefined;
  } catch (error) {
    return hasCode(error, 'EMFILE') ? 'EMFILE: too many open files' : undefined;
  } finally {
    for (const file of opened) closeSync(file);
  }
}
