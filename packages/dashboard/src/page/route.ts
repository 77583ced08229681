// Routes lie in the fragment, which works from a file too, and leaves the token in every link's URL.
import { useEffect, useState } from 'preact/hooks';

export const linkTo = (runId: string, ...rest: string[]): string => ['#/runs', runId, ...rest].join('/');

export const linkToCompare = (runIds: string[]): string => ['#/compare', ...runIds].join('/');

/** The fragment as it is now, split at its `?`. */
export function readFragment(): { path: string; query: URLSearchParams } {
  const [path = '', query] = location.hash.split('?');
  return { path, query: new URLSearchParams(query) };
}

function useFragment(): ReturnType<typeof readFragment> {
  const [, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return readFragment();
}

/** The fragment's segments: `runs`, a run's id, a tab and what is chosen in the tab; or `compare` and runs' ids. */
export function useRoute(): string[] {
  return useFragment().path.split('/').slice(1).filter(Boolean);
}

/** A choice that is kept in the URL, so that it survives Back and a reload. Changing it adds nothing to the history. */
export function useQuery(name: string): [string, (value: string) => void] {
  const set = (value: string): void => {
    const { path, query } = readFragment();
    if (value) query.set(name, value);
    else query.delete(name);
    history.replaceState(null, '', [path || '#/', query.toString()].filter(Boolean).join('?'));
    dispatchEvent(new Event('hashchange'));
  };
  return [useFragment().query.get(name) ?? '', set];
}

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · imru`), [title]);
}
