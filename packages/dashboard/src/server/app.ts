import { CodedError } from '#api/errors.js';
import type { ErrorCode } from '#api/report.js';
import { renderPage } from '../html.js';
import { Views } from '../views/views.js';
import { refusalOf } from './guard.js';
import { Hono } from './hono.js';

const STATUSES: Partial<Record<ErrorCode, 400 | 404 | 409>> = { BAD_OPTION: 400, RUN_NOT_FOUND: 404, RUN_LOCKED: 409 };

/** Answers the page at `/`, its views under `/api/`, and the two requests that change a run. */
export function createApp(home: string, token: string): (request: Request) => Response | Promise<Response> {
  const views = new Views(home);
  const { html, policy } = renderPage(home);
  const headers = Object.entries({
    'Content-Security-Policy': `${policy}; frame-ancestors 'none'`,
    'Referrer-Policy': 'no-referrer',
    'X-Content-Type-Options': 'nosniff',
    'Cross-Origin-Resource-Policy': 'same-origin',
    'Cross-Origin-Opener-Policy': 'same-origin',
    'Cache-Control': 'no-store',
  });

  const app = new Hono();
  app.use(async (c, next) => {
    for (const [name, value] of headers) c.header(name, value);
    const refusal = refusalOf(c.req.raw, token);
    return refusal ? c.text(refusal.message, refusal.status) : next();
  });
  app.get('/', (c) => c.html(html));
  app.get('/api/runs', async (c) => c.json(await views.list()));
  app.get('/api/comparison', async (c) => c.json(await views.compare(c.req.query('runs')?.match(/[^,]+/g) ?? [])));
  app.get('/api/runs/:id/:view', async (c) => {
    const { token: _token, ...query } = c.req.query();
    return c.json(await views.read(c.req.param('id'), c.req.param('view'), query));
  });
  app.post('/api/runs/:id/cancel', async (c) => (await views.cancel(c.req.param('id')), c.body(null, 204)));
  app.delete('/api/runs/:id', async (c) => (await views.remove(c.req.param('id')), c.body(null, 204)));
  app.onError((error, c) => c.text(error.message, (error instanceof CodedError && STATUSES[error.code]) || 500));
  return app.fetch;
}
