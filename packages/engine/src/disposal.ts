/** For one `dispose()`. A run's end allows as much. */
export const DISPOSE_LIMIT_MS = 5000;

/** Runs a `dispose()` of the job's. */
export type Disposing = (work: () => Promise<void>) => Promise<void>;

/**
 * For code that runs in the caller's process, where a `dispose()` cannot be killed, only left behind. Once one has passed
 * the limit, the others are called but not awaited, since each partition would cost the same wait again.
 */
export function limitDisposals(warn: (message: string) => void): Disposing {
  let overrun = false;
  return (work) =>
    new Promise((resolve, reject) => {
      const giveUp = (): void => {
        overrun = true;
        resolve();
        warn(`a dispose() took over ${DISPOSE_LIMIT_MS} ms, and is no longer waited for; see that it returns`);
      };
      const timer = overrun ? undefined : setTimeout(giveUp, DISPOSE_LIMIT_MS);
      void work()
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
      if (overrun) resolve();
    });
}
