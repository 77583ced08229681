import { constants } from 'node:fs';
import { Socket } from 'node:net';
import { O_CLOEXEC, POLLIN } from './libc.js';
import type { Libc } from './libc.js';

/** What is written to a pipe and read from it. The bytes mean nothing. */
const scratch = new Uint8Array(256);

/** A pipe by which others of the host wake this process, whether it waits in the event loop or in `block`. */
export class Bell {
  onRing?: () => void;
  /** A `struct pollfd`. */
  private readonly request: Int32Array;

  private constructor(
    private readonly libc: Libc,
    readonly fd: number,
  ) {
    this.request = Int32Array.of(fd, POLLIN);
    const callback = (): boolean => {
      this.onRing?.();
      return true;
    };
    // With `onread`, no stream comes between the pipe and the callback.
    const options = { fd, writable: false, onread: { buffer: scratch, callback } };
    new Socket(options).unref();
  }

  /** The writing end stays open unused, or the pipe would end when the last peer lets go. */
  static open(libc: Libc): Bell | undefined {
    const fds = new Int32Array(2);
    return libc.pipe(fds, constants.O_NONBLOCK | O_CLOEXEC) === 0 ? new Bell(libc, fds[0]!) : undefined;
  }

  /** The write fails only if the pipe is full, which wakes its owner as well. */
  static ring(libc: Libc, fd: number): void {
    libc.write(fd, scratch, 1);
  }

  /** Blocks the thread until the bell rings, or for `timeoutMs`, and says whether it rang. */
  block(timeoutMs: number): boolean {
    return this.libc.poll(this.request, 1, timeoutMs) > 0 && this.libc.read(this.fd, scratch, scratch.length) > 0;
  }
}
