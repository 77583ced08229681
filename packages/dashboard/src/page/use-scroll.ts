import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { readFragment } from './route.js';

/**
 * Brings the window and `box` back to where they were when this URL was last shown. The browser's own attempt comes
 * before the rows have been fetched, when there is nothing to scroll.
 */
export function useKeptScroll(box: RefObject<HTMLElement | null>, wanted: boolean): void {
  useLayoutEffect(() => {
    const element = box.current;
    const storage = openStorage();
    if (!wanted || !element || !storage) return undefined;
    const { path } = readFragment();
    const key = (): string => `scroll ${location.pathname} ${location.hash || '#/'}`;
    const kept = storage.getItem(key());
    if (kept) {
      const [pageTop, left, top] = JSON.parse(kept) as [number, number, number];
      scrollTo(0, pageTop);
      element.scrollTo(left, top);
    }
    const keep = (): void => {
      // The next page moves the window before this one is told that it has gone.
      if ((readFragment().path || '#/') !== (path || '#/')) return;
      storage.setItem(key(), JSON.stringify([scrollY, element.scrollLeft, element.scrollTop]));
    };
    // A scroll is reported a frame late, by when a click or a key may have left the page.
    const events = ['scroll', 'click', 'keydown', 'hashchange'];
    for (const type of events) addEventListener(type, keep, true);
    return () => events.forEach((type) => removeEventListener(type, keep, true));
  }, [wanted]);
}

/** A browser refuses it to a report in a sandboxed frame, and where cookies are blocked. */
function openStorage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}
