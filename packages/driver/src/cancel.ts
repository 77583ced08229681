import { cancelled } from '#engine/failure.js';

/** The job's own code cannot be stopped in this process, only left behind. */
export function unlessCancelled<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(cancelled());
    signal?.addEventListener('abort', cancel);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', cancel));
    if (signal?.aborted) cancel();
  });
}
