import { useEffect, useRef, useState } from 'preact/hooks';
import type { LogPage, LogRange } from '../views/logs.js';
import { append, pageOf, prepend } from './log-pages.js';
import { embedded, request } from './source.js';
import { repeat } from './use-view.js';

export interface Log {
  page?: LogPage;
  error?: string;
  /** While it is false, no line comes or goes but by the calls below. */
  following: boolean;
  pause: () => void;
  readEarlier: () => void;
  /** At the end of the log, it follows again. */
  readLater: () => void;
  goToEnd: () => void;
}

/** The part of a log that is shown. */
export function useLog(runId: string, name: string, live: boolean): Log {
  const [state, setState] = useState<Pick<Log, 'page' | 'error' | 'following'>>({ following: true });
  // Answers come between renders, and must see at once what the reader has done.
  const now = useRef(state);
  const change = (changes: Partial<typeof state>): void => setState((now.current = { ...now.current, ...changes }));
  /** An answer is dropped if the reader has moved on meanwhile. */
  const load = async (
    range: LogRange,
    use: (answer: LogPage) => Partial<typeof state>,
    stopped = () => false,
  ): Promise<void> => {
    const asked = now.current;
    const changes = await fetchPage(`runs/${runId}/log?name=${name}`, range).then(
      (answer) => ({ error: undefined, ...use(answer) }),
      ({ message }: Error) => ({ error: message }),
    );
    if (now.current === asked && !stopped()) change(changes);
  };
  const readNew = (stopped: () => boolean): Promise<void> => {
    const { page, following } = now.current;
    return following
      ? load({ after: page?.end }, (newer) => ({ page: append(page, newer) }), stopped)
      : Promise.resolve();
  };
  useEffect(() => repeat(readNew, () => (live ? 1000 : undefined)), [live]);

  const { page } = state;
  return {
    ...state,
    pause() {
      if (now.current.following) change({ following: false });
    },
    readEarlier() {
      change({ following: false });
      void load({ before: page!.start }, (older) => ({ page: prepend(older, page!) }));
    },
    readLater() {
      void load({ from: page!.end }, (newer) => ({
        page: append(page, newer),
        following: newer.end === page!.end || newer.end === newer.bytes,
      }));
    },
    goToEnd() {
      change({ following: true });
      void load({}, (last) => ({ page: last }));
    },
  };
}

async function fetchPage(path: string, range: LogRange): Promise<LogPage> {
  if (embedded) return pageOf(await request<LogPage>(path), range);
  const given = Object.entries(range).filter(([, byte]) => byte !== undefined);
  return request<LogPage>([path, ...given.map(([edge, byte]) => `${edge}=${byte}`)].join('&'));
}
