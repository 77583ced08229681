import { writeSync } from 'node:fs';

const PAUSE_MS = 1;
const sleeper = new Int32Array(new SharedArrayBuffer(4));

/**
 * Returns once the line is out of the process. Node makes its standard error non-blocking, and pino's own destination
 * sleeps for 100 ms whenever the pipe is full.
 */
export function writeErrorLine(line: string): void {
  const bytes = Buffer.from(line);
  for (let at = 0; at < bytes.length;) {
    try {
      at += writeSync(2, bytes, at);
    } catch (error) {
      // Any other error means that the reader is gone, and the watchdog is about to end the process.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
      Atomics.wait(sleeper, 0, 0, PAUSE_MS);
    }
  }
}
