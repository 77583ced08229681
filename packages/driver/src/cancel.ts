import { cancelled } from '#engine/failure.js';

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

function notify(this: AbortSignal): void {
  for (const listener of listeners.get(this) ?? []) listener();
}

/**
 * Listens until the returned function is called. All runs on a signal share one listener of its own: Node warns at the
 * eleventh, and the limit of the host program's signal is not ours to raise.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => {};
  const all = listeners.get(signal) ?? new Set();
  listeners.set(signal, all.add(listener));
  signal.addEventListener('abort', notify);
  return () => {
    if (all.delete(listener) && all.size === 0) signal.removeEventListener('abort', notify);
  };
}

/** The job's own code cannot be stopped in this process, only left behind. */
export function unlessCancelled<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(cancelled());
    void work.then(resolve, reject).finally(onAbort(signal, cancel));
    if (signal?.aborted) cancel();
  });
}
