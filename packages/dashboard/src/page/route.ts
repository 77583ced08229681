// Routes lie in the fragment, which works from a file too, and leaves the token in every link's URL.
import { useEffect, useState } from 'preact/hooks';

export const linkTo = (runId: string, ...rest: string[]): string => ['#/runs', runId, ...rest].join('/');

/** The fragment's segments after `#/runs`: a run's id, a tab, and what is chosen in the tab. */
export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return hash.split('/').slice(2).filter(Boolean);
}

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · imru`), [title]);
}
