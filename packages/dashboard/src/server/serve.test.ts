import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { serveDashboard } from '#dashboard/server/serve.js';
import { scratch } from '../../../../test/functional/harness.js';
import { storeRun } from '../../../../test/stored.js';

async function serve() {
  const cwd = scratch();
  const { folder } = await storeRun(cwd, 'r');
  const dashboard = await serveDashboard(join(cwd, '.imru'));
  onTestFinished(() => dashboard.close());
  const { hostname, port, searchParams } = new URL(dashboard.url);
  // Unlike fetch, this sends the path and the Host header as they are given.
  const ask = async (path, { token = searchParams.get('token'), ...options } = {}) => {
    const query = token ? `${path.includes('?') ? '&' : '?'}token=${token}` : '';
    const [response] = await once(request({ hostname, port, path: path + query, ...options }).end(), 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  return { cwd, folder, ask, hostname, port, token: searchParams.get('token') };
}

const ROUTES = [
  ['GET', '/'],
  ['GET', '/api/runs'],
  ['GET', '/api/runs/r/overview'],
  ['POST', '/api/runs/r/cancel'],
  ['DELETE', '/api/runs/r'],
];

test('every route needs the token, a loopback Host and no foreign Origin', async () => {
  const { ask, folder, hostname, port, token } = await serve();
  expect(hostname).toBe('127.0.0.1');
  const refused = [
    [401, { token: '' }],
    [401, { token: token.slice(0, -1) }],
    [401, { token: `${token}0` }],
    [403, { headers: { host: `rebound.invalid:${port}` } }],
    [403, { headers: { host: `localhost.rebound.invalid:${port}` } }],
    [403, { headers: { origin: 'http://other.invalid' } }],
    [403, { headers: { origin: `http://127.0.0.1:${Number(port) + 1}` } }],
    [403, { headers: { origin: 'null' } }],
  ];
  for (const [method, path] of ROUTES) {
    for (const [status, options] of refused) {
      const answer = await ask(path, { method, ...options });
      expect([method, path, options, answer.status]).toEqual([method, path, options, status]);
      expect(answer.body).not.toContain(token);
    }
  }
  expect(folder.exists).toBe(true);

  // As through `ssh -L 9000:127.0.0.1:PORT`.
  const headers = { host: 'localhost:9000', origin: 'http://localhost:9000' };
  const statuses = [];
  for (const [method, path] of ROUTES) statuses.push((await ask(path, { method, headers })).status);
  expect(statuses).toEqual([200, 200, 200, 204, 204]);
  expect(folder.exists).toBe(false);
});

test('answers forbid foreign code, framing, sniffing and referrers', async () => {
  const { ask, token } = await serve();
  for (const path of ['/', '/api/runs', '/api/runs/none/overview', '/nothing']) {
    const { headers, body } = await ask(path);
    expect(headers).toMatchObject({ 'referrer-policy': 'no-referrer', 'x-content-type-options': 'nosniff' });
    expect(headers['content-security-policy']).toMatch(
      /^default-src 'none'; script-src 'sha256-[^' ]+';.*frame-ancestors 'none'$/,
    );
    expect(headers['content-security-policy']).not.toContain('unsafe');
    expect(body).not.toContain(token);
  }
});

test('no path leads out of the store', async () => {
  const { ask, cwd } = await serve();
  writeFileSync(join(cwd, 'outside'), 'private\n');
  const { folder: other } = await storeRun(join(cwd, 'other'), 'private');
  const paths = [
    '/../../outside',
    '/api/runs/..%2F..%2Fother%2F.imru%2Fruns%2Fprivate/overview',
    '/api/runs/r/..%2F..%2F..%2Foutside',
    '/api/runs/r/log?name=../../../../outside',
    `/api/runs/r/log?name=${join(cwd, 'outside')}`,
    '/api/runs/r/log?name=..',
    '/api/runs/r/log?name=a%00b',
    '/api/runs/r/log?name=job.jsonl&before=-1',
  ];
  for (const path of paths)
    expect([path, (await ask(path)).status]).toEqual([path, path.startsWith('/api') ? 400 : 404]);
  expect((await ask('/api/runs/..%2F..%2Fother%2F.imru%2Fruns%2Fprivate', { method: 'DELETE' })).status).toBe(400);
  expect(other.exists).toBe(true);
});

test.each([
  ['the run', ''],
  ['its logs', 'logs'],
  ['a log', 'logs/job.jsonl'],
  ['its events', 'events.jsonl'],
])('a link in place of %s is not followed', async (_, name) => {
  const { ask, cwd, folder } = await serve();
  writeFileSync(join(folder.file('logs'), 'job.jsonl'), 'private\n');
  expect((await ask('/api/runs/r/log?name=job.jsonl')).body).toContain('private');
  const [inside, outside] = [join(folder.path, name), join(cwd, 'outside')];
  renameSync(inside, outside);
  symlinkSync(outside, inside);
  for (const [method, path] of [...ROUTES.slice(2), ['GET', '/api/runs/r/log?name=job.jsonl']]) {
    expect(await ask(path, { method })).toMatchObject({ status: 500, body: expect.stringContaining('is a link') });
  }
  expect(JSON.parse((await ask('/api/runs')).body).runs).toMatchObject([{ runId: 'r', status: 'unreadable' }]);
  expect(existsSync(outside)).toBe(true);
});

test('a pipe in a run does not hang the server', async () => {
  const { ask, cwd, folder } = await serve();
  await storeRun(cwd, 'other');
  rmSync(folder.file('run.json'));
  execFileSync('mkfifo', [folder.file('run.json')]);
  expect((await ask('/api/runs/r/overview')).body).toContain('special file');
  expect((await ask('/api/runs')).body).toContain('special file');
  expect(await ask('/api/runs/other', { method: 'DELETE' })).toMatchObject({ status: 204 });
});

test('deleting a sweep does not follow a link in place of its trial', async () => {
  const { ask, cwd } = await serve();
  const { folder } = await storeRun(cwd, 'trial', { parent: 'r' });
  renameSync(folder.path, join(cwd, 'outside'));
  symlinkSync(join(cwd, 'outside'), folder.path);
  expect((await ask('/api/runs/r', { method: 'DELETE' })).body).toContain('is a link');
  expect(existsSync(join(cwd, 'outside/run.json'))).toBe(true);
});

test('a running run is not deleted, and a port in use is named', async () => {
  const { ask, cwd, port } = await serve();
  const { folder } = await storeRun(cwd, 'live', { status: 'running' });
  expect(await ask('/api/runs/live', { method: 'DELETE' })).toMatchObject({ status: 409 });
  expect(folder.exists).toBe(true);
  await expect(serveDashboard(cwd, Number(port))).rejects.toThrow(`port ${port} (it is in use)`);
});
