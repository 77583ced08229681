import { join } from 'node:path';
import { RunFolder } from '#store/run-folder.js';
import { renderPage } from './html.js';
import type { Embedded } from './html.js';
import { listLogs, readLog } from './views/logs.js';
import { Views } from './views/views.js';

/** Shared between a run's logs, of which a report holds the ends. */
const LOG_BYTES = 2 * 1024 * 1024;
const MIN_LOG_BYTES = 512;

/** The dashboard's page for one run, with its data inside. */
export async function renderReport(home: string, runId: string): Promise<string> {
  const views = new Views(home);
  const embedded: Embedded['views'] = { [`runs/${runId}/overview`]: { data: await views.read(runId, 'overview') } };
  for (const view of ['limit', 'timeline', 'configuration', 'logs']) {
    embedded[`runs/${runId}/${view}`] = await views.read(runId, view).then(
      (data) => ({ data }),
      (error: Error) => ({ error: error.message }),
    );
  }
  const folder = join(new RunFolder(home, runId).path, 'logs');
  const logs = listLogs(folder);
  const maxBytes = Math.max(MIN_LOG_BYTES, Math.floor(LOG_BYTES / logs.length));
  for (const { name } of logs)
    embedded[`runs/${runId}/log?name=${name}`] = { data: readLog(folder, name, { maxBytes }) };
  return renderPage({ runId, madeAt: Date.now(), views: embedded }).html;
}
