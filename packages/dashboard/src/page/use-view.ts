import { useEffect, useState } from 'preact/hooks';
import { embedded, request } from './source.js';

export interface View<T> {
  /** The latest answer, which an error leaves in place. */
  data?: T;
  error?: string;
  /** The error is that there is no such run. */
  missing?: boolean;
}

/** Calls `poll` now, and `paceMs()` after each call while the page is in view. Returns what stops it. */
export function repeat(poll: (stopped: () => boolean) => Promise<void>, paceMs: () => number | undefined): () => void {
  let stopped = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const turn = async (wanted: boolean): Promise<void> => {
    if (wanted) await poll(() => stopped);
    const everyMs = paceMs();
    if (!stopped && everyMs && !embedded) timer = setTimeout(() => void turn(!document.hidden), everyMs);
  };
  void turn(true);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

/** A view of the store, kept fresh every `everyMs`. A change of pace reads it once more, so a run's end is never missed. */
export function useView<T>(path: string | undefined, everyMs?: number | ((latest?: T) => number | undefined)): View<T> {
  const [view, setView] = useState<View<T> & { path?: string }>({ path });
  useEffect(() => {
    if (path === undefined) {
      setView({});
      return undefined;
    }
    let latest: T | undefined;
    const poll = async (stopped: () => boolean): Promise<void> => {
      const answer = await request<T>(path).then(
        (data) => ({ data: (latest = data), error: undefined, missing: false }),
        (error: Error) => ({ error: error.message, missing: error.cause === 404 }),
      );
      if (!stopped()) setView((earlier) => ({ ...(earlier.path === path && earlier), ...answer, path }));
    };
    return repeat(poll, () => (typeof everyMs === 'function' ? everyMs(latest) : everyMs));
  }, [path, everyMs]);
  return view.path === path ? view : {};
}
