import { cancelled } from '#engine/failure.js';

export type Task = () => Promise<void>;

/**
 * Runs the tasks that `next` gives, `limit` at a time. `next` is asked again whenever one ends. It resolves when none is
 * running and `next` has no more. An exception goes to `onError`, so that no task is ever left behind.
 */
export async function schedule(limit: number, next: () => Task | undefined, onError: (error: unknown) => void) {
  let running = 0;
  let wake = (): void => {};
  const start = async (task: Task): Promise<void> => {
    running++;
    await task().catch(onError);
    running--;
    wake();
  };
  for (;;) {
    try {
      for (let task; running < limit && (task = next());) void start(task);
    } catch (error) {
      onError(error);
    }
    if (running === 0) return;
    await new Promise<void>((resolve) => (wake = resolve));
  }
}

export interface Lease {
  evaluators: number;
  release(): void;
}

/** Shares evaluators out among runs, first come first served. */
export class EvaluatorPool {
  private free: number;
  private holders = 0;
  private readonly waiting = new Set<() => void>();

  constructor(readonly size: number) {
    this.free = size;
  }

  /** Waits for an even share, of one at least. `ways` is how many runs may want evaluators at the same time. */
  lease(ways: number, signal: AbortSignal): Promise<Lease> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.waiting.delete(grant);
        reject(cancelled());
      };
      const grant = (): void => {
        signal.removeEventListener('abort', leave);
        const even = Math.floor(this.free / Math.max(1, ways - this.holders));
        resolve(this.take(Math.max(1, Math.min(even, Math.ceil(this.size / ways)))));
      };
      if (signal.aborted) return leave();
      signal.addEventListener('abort', leave);
      this.waiting.add(grant);
      this.serve();
    });
  }

  private take(evaluators: number): Lease {
    this.free -= evaluators;
    this.holders++;
    const release = (): void => {
      this.free += evaluators;
      this.holders--;
      this.serve();
    };
    return { evaluators, release };
  }

  private serve(): void {
    for (const grant of this.waiting) {
      if (this.free === 0) return;
      this.waiting.delete(grant);
      grant();
    }
  }
}
