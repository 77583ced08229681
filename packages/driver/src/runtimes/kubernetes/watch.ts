import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fibonacciBackoffMs } from '../../backoff.js';
import { ApiError } from './api.js';
import type { Api } from './api.js';
import type { Pod } from './pod-status.js';

/** The server is asked to end each watch after this long, so one that outlasts it has lost its connection. */
const WATCH_SECONDS = 60;
const GONE = 410;

export interface Watcher {
  /** The pods that have been created. Those that a later list lacks were deleted while nobody watched. */
  expected(): string[];
  /** `pod` is its last state, if that is known. */
  onChange(name: string, pod: Pod | undefined, deleted: boolean): void;
  /** The server has failed several times in a row. The watch goes on trying. */
  onTrouble(error: ApiError): void;
}

type WatchEvent =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: Pod }
  | { type: 'ERROR'; object: { code: number; message: string } };

/** Reports on the pods that have a label until `signal` aborts, however often the watch ends, breaks or expires. */
export async function watchPods(api: Api, label: string, watcher: Watcher, signal: AbortSignal): Promise<void> {
  const path = `${api.pathOf('pods')}?labelSelector=${encodeURIComponent(label)}`;
  let version: string | undefined;

  async function list(): Promise<string> {
    const missing = new Set(watcher.expected());
    const { metadata, items } = await api.call<{ metadata: { resourceVersion: string }; items: Pod[] }>('GET', path);
    for (const pod of items) {
      missing.delete(pod.metadata.name);
      watcher.onChange(pod.metadata.name, pod, false);
    }
    for (const name of missing) watcher.onChange(name, undefined, true);
    return metadata.resourceVersion;
  }

  async function follow(from: string): Promise<void> {
    const query = `&watch=1&allowWatchBookmarks=1&timeoutSeconds=${WATCH_SECONDS}&resourceVersion=${from}`;
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const overdue = setTimeout(end, 1000 * (WATCH_SECONDS + 15));
    signal.addEventListener('abort', end);
    try {
      signal.throwIfAborted();
      const input = await api.send('GET', path + query, ending.signal);
      // Ending the request raises an error after the loop has stopped listening.
      for await (const line of createInterface({ input }).on('error', () => {})) {
        const { type, object } = JSON.parse(line) as WatchEvent;
        if (type === 'ERROR') throw new ApiError(object.message, object.code);
        version = object.metadata.resourceVersion;
        if (type !== 'BOOKMARK') watcher.onChange(object.metadata.name, object, type === 'DELETED');
      }
    } finally {
      clearTimeout(overdue);
      signal.removeEventListener('abort', end);
      end();
    }
  }

  for (let failures = 0; !signal.aborted;) {
    try {
      if (version === undefined) version = await list();
      await follow(version);
      failures = 0;
    } catch (error) {
      const failure = error instanceof ApiError ? error : new ApiError((error as Error).message);
      // The server may have forgotten the version, or be another that has not reached it. A new list settles both.
      const hadList = version !== undefined;
      version = undefined;
      failures = hadList && (failure.status ?? GONE) === GONE ? 0 : failures + 1;
      if (failures >= 3 && !signal.aborted) watcher.onTrouble(failure);
    }
    await sleep(fibonacciBackoffMs(failures + 1, 250), undefined, { signal }).catch(() => {});
  }
}
