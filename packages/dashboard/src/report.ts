import { RunFolder } from '#store/run-folder.js';
import { renderPage } from './html.js';
import type { Embedded } from './html.js';
import { readLog } from './views/logs.js';
import type { LogFile } from './views/logs.js';
import { Views } from './views/views.js';
import type { Overview } from './views/views.js';

const VIEWS = { run: ['result', 'limit', 'timeline', 'configuration', 'logs'], sweep: ['csv'], pipeline: ['logs'] };
/** Shared between a run's logs, of which a report holds the ends. */
const LOG_BYTES = 2 * 1024 * 1024;
const MIN_LOG_BYTES = 512;
/** No more trials or steps are added to a report of this size. */
const FULL_BYTES = 30 * 1024 * 1024;

/** The dashboard's page for a run, a sweep or a pipeline, with its data inside. */
export async function renderReport(home: string, runId: string): Promise<string> {
  const store = new Views(home);
  const views: Embedded['views'] = {};
  let bytes = 0;
  const keep = (path: string, answer: Embedded['views'][string]): void => {
    views[`runs/${path}`] = answer;
    bytes += JSON.stringify(answer).length;
  };
  const read = <T>(id: string, view: string): Promise<T | undefined> =>
    store.read(id, view).then(
      (data) => (keep(`${id}/${view}`, { data }), data as T),
      (error: Error) => {
        if (id === runId && view === 'overview') throw error;
        keep(`${id}/${view}`, { error: error.message });
        return undefined;
      },
    );

  const family = new Set([runId]);
  for (const id of family) {
    const overview = bytes < FULL_BYTES && (await read<Overview>(id, 'overview'));
    if (!overview) continue;
    for (const child of childrenOf(overview)) family.add(child);
    for (const view of VIEWS[overview.kind]) {
      const data = await read<LogFile[]>(id, view);
      if (view !== 'logs' || !data) continue;
      const maxBytes = Math.max(MIN_LOG_BYTES, Math.floor(LOG_BYTES / data.length / (id === runId ? 1 : 16)));
      const folder = new RunFolder(home, id).file('logs');
      for (const { name } of data) keep(`${id}/log?name=${name}`, { data: readLog(folder, name, { maxBytes }) });
    }
  }
  return renderPage(home, { runId, madeAt: Date.now(), views }).html;
}

/** The best trial comes first, so that there is room for it. */
function childrenOf(overview: Overview): string[] {
  if (overview.kind === 'run') return [];
  const children = overview.kind === 'sweep' ? [overview.best, ...overview.trials] : overview.steps;
  return children.flatMap((child) => child?.runId ?? []);
}
