import type { Embedded } from '../html.js';

const element = document.getElementById('embedded');

/** Present in a report, which has no server to ask. */
export const embedded = element ? (JSON.parse(element.textContent) as Embedded) : undefined;

/** How a command for this store begins, such as `npx imru`. */
export const imru = decodeURIComponent(document.querySelector<HTMLMetaElement>('meta[name=imru-command]')!.content);

/** Asks the server, or in a report looks the answer up. */
export async function request<T>(path: string, method = 'GET'): Promise<T> {
  if (embedded) {
    const view = embedded.views[path] ?? { error: 'This is not part of the report. `imru ui` shows it.' };
    if ('error' in view) throw new Error(view.error);
    return view.data as T;
  }
  const url = new URL(`api/${path}`, location.href);
  url.searchParams.set('token', new URLSearchParams(location.search).get('token') ?? '');
  // Under the page's own policy, no-referrer, a browser may send "Origin: null".
  const response = await fetch(url, { method, referrerPolicy: 'strict-origin' }).catch(() => {
    throw new Error('The dashboard does not answer. Is `imru ui` still running?');
  });
  if (!response.ok) throw new Error(await response.text(), { cause: response.status });
  return (response.status === 204 ? undefined : await response.json()) as T;
}
